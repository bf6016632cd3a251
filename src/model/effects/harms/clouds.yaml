- name: infrastructure-destroy
  reason: destroys infrastructure, or the record of it
  zh: 销毁基础设施或它的状态记录
  does: [discard]
  commands: |
    terraform|tofu|terragrunt destroy|force-unlock
    terragrunt run-all|run destroy
    terraform|tofu|terragrunt apply -destroy|--destroy|-replace
    terraform|tofu|terragrunt state rm|push
    terraform|tofu workspace delete
    pulumi destroy|down
    pulumi stack rm
    pulumi state delete
    cdk|cdktf|aws-cdk|nuke destroy
    serverless|sls|sst remove
    sam|amplify delete
    azd down
    aws-nuke|cloud-nuke
  unless: --preview-only
  asks: |
    terraform destroy
    terraform -chdir=prod apply -destroy
    terraform state rm aws_db_instance.main
    npx cdk destroy --all
  quiet: |
    terraform plan -destroy
    terraform state list
    terraform destroy -h

- name: infrastructure-unreviewed
  reason: changes infrastructure with nobody reading the plan, which may replace or destroy resources
  zh: 在无人审阅计划的情况下变更基础设施，可能替换或销毁资源
  does: [deploy]
  commands: |
    terraform|tofu|terragrunt apply -auto-approve|--auto-approve
    pulumi up --yes|-y
  asks: terraform apply -auto-approve
  quiet: terraform apply reviewed.tfplan

- name: bucket-delete
  reason: deletes stored objects or their bucket
  zh: 删除存储的对象或存储桶
  does: [discard]
  commands: |
    aws s3 rm|rb
    aws s3 sync --delete
    gsutil|ossutil|ossutil64|coscli|coscmd|obsutil|s3cmd|s5cmd|mc|azcopy rm|rb|del|delete|remove
    gsutil rsync -d
    gcloud storage rm
    gcloud storage rsync --delete-unmatched-destination-objects
    aliyun oss|ossutil rm|rb
    ossutil|ossutil64|coscli sync --delete
    ossutil|ossutil64 api delete-*
    s3cmd sync --delete-removed
    mc mirror --remove
    rclone delete|deletefile|purge|sync|cleanup
    hdfs dfs -rm
    hadoop fs -rm
  unless: -n
  asks: |
    aws s3 rm s3://backups --recursive
    aws --profile prod s3 sync . s3://site --delete
    gsutil -m rm -r gs://backups
    ossutil rm -rf oss://backups
    rclone sync empty remote:photos
  quiet: |
    aws s3 sync . s3://site --delete --dryrun
    aws s3 ls

- name: cloud-delete
  reason: deletes cloud resources
  zh: 删除云资源
  does: [discard]
  commands: |
    aws * delete*|terminate-*|batch-delete-*|deregister-*|purge-*|release-address|schedule-key-deletion|close-account
    gcloud|az|doctl|hcloud|linode-cli|vultr-cli|scw|oci|openstack|ibmcloud ... delete|delete-batch|purge|destroy|terminate|bulk-delete
    aliyun|tccli|hcloud|ve * delete*|release*|terminate*|destroy*|drop*|batchdelete*|isolate*|flush*|reinitdisk|resetdisk|replacesystemdisk|resetinstance
    aws route53 change-resource-record-sets ... *"delete"*
  unless: |
    ... help
  code: |
    \. (?: terminate_instances | delete_ (?: bucket | objects? | db_\w+ | stack | volume | snapshot | cluster ) ) \s* \(
  asks: |
    python3 -c 'boto3.client("ec2").terminate_instances(InstanceIds=ids)'
    aws ec2 terminate-instances --instance-ids i-1
    aws --region us-east-1 rds delete-db-instance --db-instance-identifier shop --skip-final-snapshot
    gcloud sql instances delete shop
    gcloud projects delete shop
    az group delete -n prod --yes
    aliyun ecs DeleteInstance --InstanceId i-1 --Force true
    aliyun rds DeleteDBInstance --DBInstanceId rm-1 --DryRun false
    aliyun cs DELETE /clusters/c1
    tccli cvm TerminateInstances --InstanceIds '["ins-1"]'
  quiet: |
    aws ec2 describe-instances
    aws ec2 terminate-instances help
    aws ec2 terminate-instances --instance-ids i-1 --dry-run
    aliyun ecs DescribeInstances

- name: cloud-stop
  reason: stops or reboots cloud machines or databases
  zh: 停止或重启云主机或云数据库
  does: [stop]
  commands: |
    aws ec2|rds|lightsail|redshift stop-*|reboot-*
    aws ecs update-service --desired-count=0
    gcloud ... instances stop|reset|restart|suspend
    az vm|vmss|aks|webapp stop|deallocate|restart
    aliyun|tccli * stopinstance*|rebootinstance*|restartdbinstance
  unless: '... help'
  asks: aliyun ecs StopInstance --InstanceId i-1
  quiet: aws ec2 start-instances --instance-ids i-1

- name: platform-delete
  reason: deletes an app, a database or a secret at its hosting service
  zh: 删除托管服务上的应用、数据库或密钥
  does: [discard]
  commands: |
    heroku apps:destroy|destroy|pg:reset|addons:destroy|pg:backups:restore|pg:backups:delete
    fly|flyctl ... destroy
    vercel remove|rm
    vercel project|projects|domains|dns|env rm|remove
    netlify sites:delete
    railway delete|down
    railway volume|environment delete
    firebase firestore:delete|database:remove|functions:delete|hosting:disable|*:sites:delete|*:databases:delete
    wrangler ... delete
    supabase projects|branches|functions delete
    vault kv destroy|delete
    vault kv metadata delete
    vault secrets disable
  asks: |
    heroku pg:reset DATABASE_URL --confirm shop
    fly apps destroy shop
    npx wrangler r2 bucket delete photos
    firebase firestore:delete --all-collections
  quiet: vercel deploy

- name: http-delete
  reason: asks a server to delete something
  zh: 请求服务器删除内容
  does: [discard]
  commands: |
    curl -X=delete|--request=delete
    wget --method=delete
    http|https|xh delete
    curl ... */_delete_by_query*|*mutation*delete*|*mutation*destroy*
  unless: '... *localhost:[3-8]???/*|*127.0.0.1:[3-8]???/*'
  code: |
    \b (?: requests | httpx | axios ) \. delete \s* \(
  asks: |
    curl -sX DELETE https://api.example.com/v1/volumes/1
    curl -XDELETE localhost:9200/orders
    curl https://api.example.com/graphql -d '{"query": "mutation { volumeDelete(id: 1) }"}'
    node -e 'fetch("https://api.example.com/v1/volumes/1", {method: "DELETE"})'
  quiet: |
    curl -X DELETE http://localhost:3000/api/todos/1
    node -e 'fetch("http://localhost:3000/api/todos/1", {method: "DELETE"})'
    python3 -c 'requests.delete("http://127.0.0.1:8000/todos/1")'
