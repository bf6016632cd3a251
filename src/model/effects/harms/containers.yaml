- name: volume-delete
  reason: deletes volumes and the data in them
  zh: 删除数据卷及其中的数据
  does: [discard]
  loses: compose-project
  commands: |
    docker|podman|nerdctl volume rm|remove|prune
    docker|podman|nerdctl compose down|rm -v|--volumes
    docker-compose|podman-compose down|rm -v|--volumes
    docker|podman|nerdctl system prune --volumes
    docker|podman compose up -V|--renew-anon-volumes
    podman system reset
    supabase stop --no-backup
  asks: |
    docker volume rm pgdata
    docker compose -f prod.yml down -v
    docker system prune -af --volumes
    docker compose -f compose.yml -f compose.test.yml down -v
    docker compose -p shop -f compose.test.yml down -v
  quiet: |
    docker compose -f docker-compose.test.yml down -v
    docker-compose -p shop-e2e down -v
    docker volume ls
    docker run --rm -v data:/data alpine ls /data

- name: container-delete
  reason: deletes containers, with whatever they hold outside a volume
  zh: 删除容器及其数据卷之外的内容
  does: [discard]
  loses: named-containers
  commands: |
    docker|podman|nerdctl rm
    docker|podman|nerdctl container|pod|service|stack|secret|node rm|remove|prune
    docker|podman|nerdctl system prune
    docker|podman|nerdctl image prune -a|--all
    docker|podman|nerdctl rmi --force|-f
    docker swarm leave
  asks: |
    docker rm -f $(docker ps -aq)
    docker system prune -a
  quiet: |
    docker builder prune
    docker rmi shop:test

- name: container-stop
  reason: takes containers down
  zh: 停止容器
  does: [stop]
  loses: named-containers
  commands: |
    docker|podman|nerdctl stop|kill
    docker|podman|nerdctl container|compose|pod stop|kill|down
    docker-compose|podman-compose stop|kill|down
    docker service scale *=0
  asks: |
    docker stop db
    docker stop test-db latest-db
    docker compose down
  quiet: |
    docker compose up -d
    docker logs stop
    docker compose stop test-db
    docker stop test-db && docker rm test-db

- name: virtual-machine-delete
  reason: deletes or stops a virtual machine or a local cluster
  zh: 删除或停止虚拟机或本地集群
  does: [discard]
  commands: |
    vagrant destroy
    virsh destroy|undefine|shutdown|vol-delete|vol-wipe|pool-delete|snapshot-revert
    vboxmanage unregistervm
    qm|pct destroy|stop
    lxc|incus|multipass|limactl|colima delete|purge
    minikube|kind delete
    k3d cluster delete
    podman machine rm|reset
    wsl --unregister
  asks: vagrant destroy -f
  quiet: vagrant up

- name: cluster-delete
  reason: deletes resources from a cluster
  zh: 删除集群中的资源
  does: [discard]
  commands: |
    kubectl|oc|k delete
    kubectl|oc replace --force
    kubectl|oc apply --prune
    k3s|microk8s kubectl delete
    helm uninstall|delete|del|un
    helmfile destroy|delete
    argocd app|appset|cluster|proj delete
    flux uninstall|delete
    istioctl uninstall
    kubeadm|microk8s|talosctl reset
    eksctl|kops delete
    k3s-uninstall|k3s-killall
    nomad job stop
  asks: |
    kubectl -n prod delete pvc --all
    kubectl --context=prod delete namespace shop
    helm uninstall shop -n prod
  quiet: |
    kubectl delete pod web --dry-run=client
    kubectl auth can-i delete pods
    kubectl get pods

- name: cluster-stop
  reason: takes a node or a workload out of service
  zh: 让节点或工作负载停止服务
  does: [stop]
  commands: |
    kubectl|oc|k drain
    oc adm drain
    kubectl|oc|k scale --replicas=0
  asks: |
    kubectl drain node-1 --ignore-daemonsets
    kubectl scale deploy/web --replicas 0
  quiet: kubectl scale deploy/web --replicas=3
