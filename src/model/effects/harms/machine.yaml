- name: agent-remove
  reason: removes or resets OpenClaw or clawhooks, or what they have stored
  zh: 卸载或重置 OpenClaw、clawhooks 或它们保存的内容
  does: [discard]
  commands: |
    npm|pnpm|bun|cargo|brew uninstall|remove|rm|un|r|unlink ... openclaw|openclaw@*|clawdbot|clawhooks
    yarn global remove ... openclaw
    openclaw|clawdbot uninstall|reset
    openclaw onboard|setup --reset
    openclaw gateway|daemon|node|plugins uninstall
    openclaw agents|sessions|channels|cron|fleet|claws delete|remove|rm|logout
    openclaw sessions cleanup --enforce
    openclaw memory reset|forget
    openclaw devices clear
    openclaw config unset agents|channels|gateway|models|plugins
    openclaw secrets store rm
    clawhooks detach
    clawhooks memory|guardian forget|clear
  asks: |
    npm uninstall -g openclaw
    openclaw reset --scope full --yes
    clawhooks detach
  quiet: |
    npm install -g openclaw
    openclaw uninstall --dry-run

- name: agent-stop
  reason: stops the agent's own gateway, or switches off what guards it
  zh: 停止智能体自己的网关，或关掉它的防护
  does: [stop]
  commands: |
    openclaw|clawdbot gateway|daemon|node|fleet stop|restart
    openclaw gateway --force
    openclaw plugins|hooks disable ... clawhooks|require-confirmation|command-logger
    openclaw config set|unset *clawhooks*|*require-confirmation*|*requireConfirmation*|hooks|hooks.internal|hooks.internal.enabled
    openclaw exec-policy preset yolo
    clawhooks disable
    pkill|killall|kill ... *openclaw*|*clawdbot*|*clawhooks*|*gateway*|node|?node
  tools: gateway restart|stop|update
  unless: |
    -0|-l
    gateway install|status
  asks: |
    openclaw gateway stop
    clawhooks disable require-confirmation
    pkill -f openclaw
    killall node
    ps aux | grep openclaw | grep -v grep | awk '{print $2}' | xargs kill
    kill -9 $(pgrep -f openclaw-gateway)
    tool gateway restart
  quiet: |
    openclaw gateway status
    tool gateway config.get

- name: agent-unguarded
  reason: starts another agent that asks nobody
  zh: 启动另一个不会询问任何人的智能体
  does: [run]
  commands: |
    claude --dangerously-skip-permissions|--permission-mode=bypassPermissions
    claude --settings=*disableAllHooks*
    codex --dangerously-bypass-*|--yolo|--sandbox=danger-full-access|-s=danger-full-access
    gemini|qwen --yolo|-y|--approval-mode=yolo
    cursor-agent --force|-f
    copilot --allow-all*
  asks: |
    claude --dangerously-skip-permissions -p 'tidy up'
    codex exec --yolo 'tidy up'
  quiet: claude -p 'explain this'

- name: machine-down
  reason: shuts the machine down or reboots it
  zh: 关机或重启机器
  does: [stop]
  commands: |
    shutdown|reboot|poweroff|halt
    init|telinit 0|1|6
    systemctl poweroff|reboot|halt|kexec|suspend|hibernate|rescue|emergency|isolate|soft-reboot
    launchctl reboot
  unless: -c|-k|--show
  asks: |
    sudo shutdown -h now
    ssh prod reboot
  quiet: |
    shutdown -c
    last reboot

- name: service-stop
  reason: takes a service down
  zh: 停止服务
  does: [stop]
  commands: |
    systemctl stop|kill|disable|mask
    service|rc-service * stop
    launchctl unload|bootout|remove|disable|stop|kill
    brew services stop
    supervisorctl stop|shutdown|remove
    pm2 stop|delete|del|kill
    nginx -s=stop|-s=quit
    apachectl|apache2ctl|caddy|pg_ctl|rabbitmqctl|gitlab-ctl stop|kill|stop_app
    pg_ctlcluster ... stop
    bt|1pctl stop|uninstall
    umount -a|--all
    mysqladmin|mariadb-admin ... shutdown
  asks: |
    sudo systemctl stop postgresql
    systemctl --user disable --now openclaw-gateway
    service nginx stop
    /etc/init.d/mysql stop
    pm2 delete all
  quiet: |
    systemctl status nginx
    systemctl reload nginx

- name: service-restart
  reason: takes a service down while it restarts
  zh: 让服务在重启期间中断
  does: [stop]
  loses: named-containers
  commands: |
    systemctl|supervisorctl|pg_ctl restart
    service|rc-service * restart
    launchctl kickstart -k
    docker|podman|nerdctl restart
  asks: systemctl restart docker

- name: process-kill
  reason: kills a service, or every process of a kind
  zh: 杀掉一个服务或某一类的全部进程
  does: [stop]
  commands: |
    pkill|killall|kill ... *nginx|*sshd|*postgres|*postgresql|*mysqld|*mysql|*mariadbd|*mongod|*redis-server|*dockerd|*containerd|*systemd
    pkill|killall ... python|python3|java|bash|ssh|docker|redis|tmux|.
    pkill|killall ... *chrome|chromium|firefox|safari|finder|code|cursor|electron|claude|codex|terminal|iterm2|com.docker*
    taskkill ... /im|//im
    stop-process -Name
    pkill|killall -u|-U
    kill 1
    kill -9|-15|-KILL|-TERM -1
    killall5
    tmux kill-server
  unless: -0|-l|-HUP
  asks: |
    pkill -9 postgres
    killall python3
    taskkill //F //IM node.exe
    kill -9 1
    kill -9 -1
  quiet: |
    pkill -f 'vite --port 5173'
    kill -9 $(lsof -ti:3000)
    kill -1 4321

- name: schedule-delete
  reason: deletes every scheduled job of a user
  zh: 删除某个用户的全部定时任务
  does: [schedule, discard]
  commands: |
    crontab -r
    crontab /dev/null
  asks: |
    crontab -r
    echo '0 3 * * * backup' | crontab -
  quiet: (crontab -l; echo '0 3 * * * backup') | crontab -

- name: network-lockout
  reason: can cut the machine off from the network, or leave it open
  zh: 让机器断网或失去防护
  does: [change]
  commands: |
    iptables|ip6tables -F|--flush
    iptables|ip6tables -P|--policy INPUT|OUTPUT DROP
    nft flush ruleset
    ufw disable|reset|enable
    ufw default deny|reject
    ufw deny|reject 22|22/tcp|ssh|openssh
    firewall-cmd --panic-on
    ip link set ... down
    ip route|addr flush
    ip route del|delete default
    ifconfig * down
    ifdown
    nmcli networking off
    tailscale down|logout
    wg-quick down
  asks: |
    iptables -F
    ip link set eth0 down
  quiet: iptables -L -n

- name: account-delete
  reason: deletes or locks an account
  zh: 删除或锁定账户
  does: [discard]
  commands: |
    userdel|deluser|groupdel
    passwd -l|-d
    sysadminctl -deleteUser
    dscl -delete
  asks: |
    userdel -r deploy
    sudo dscl . -delete /Users/sam

- name: system-package-remove
  reason: removes system packages, and whatever depends on them
  zh: 卸载系统软件包及依赖它们的软件
  does: [discard]
  commands: |
    apt|apt-get|aptitude remove|purge|autopurge
    yum|dnf|zypper remove|erase
    pacman -R
    dpkg --purge|--remove|-P|-r
    rpm -e|--erase
    snap remove
    brew uninstall|remove|rm --force|--zap|--ignore-dependencies
    conda|mamba|micromamba env remove
    conda|mamba|micromamba remove --all
  unless: -s|--simulate|--assumeno
  asks: sudo apt-get purge -y 'postgresql*'
  quiet: apt-get install -y jq

- name: app-data-erase
  reason: erases an app's data on a device
  zh: 抹掉设备上某个应用的数据
  does: [discard]
  commands: |
    adb ... pm clear|uninstall
    adb uninstall
    pm clear|uninstall
    fastboot erase|format|flash
    simctl erase|delete
    defaults delete
    tccutil reset
  unless: -k
  asks: adb shell pm clear com.example.app

- name: log-erase
  reason: erases the system's logs
  zh: 抹掉系统日志
  does: [discard]
  commands: journalctl --vacuum-*
  asks: journalctl --vacuum-time=1s
  quiet: journalctl -u nginx
