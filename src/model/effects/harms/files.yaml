- name: file-delete
  reason: deletes files
  zh: 删除文件
  loses: named-files
  commands: |
    rm|unlink|shred|srm|rimraf
    fdupes|jdupes -d|--delete
  code: |
    \b (?: rmtree | remove_tree | rm_rf | rm_r | rm_f | rimraf(?:Sync)? | (?:rm|rmdir|unlink|remove|emptyDir)Sync
         | os\.(?:remove|unlink) | (?:fs|fse|fsp|promises|Deno|FileUtils)\.(?:rm|unlink|remove) | File\.(?:delete|unlink)
       ) (?: \s*\( | \x20+ )
    | (?: \)\. | \bawait\x20 ) rm \s*\(
    | (?<path> \b Path\(\x22\d+\x22\) | \b \w+ ) \.unlink\( (?: \) | missing_ok )
    | \b (?: unlink | Remove-Item ) (?: \s*\( | \x20+ )
  asks: |
    rm -rf ~/Photos
    rm notes.md
    grm -rf ~/Photos
    noglob arch -arm64 xcrun rm -rf ~/Photos
    ls | xargs -J % rm -rf %
    osascript -e 'do shell script "rm -rf ~/Photos"'
    printf 'import shutil\nshutil.rmtree("data")' > a.py && uv run a.py
    echo 'fs.rmSync("data")' > a.ts; npx tsx a.ts
    echo 'rm -rf data' | tee a.sh; chmod +x a.sh; ./a.sh
    rm -rf /
    rm -rf *
    rm -rf .git
    rm -rf "$DIR"/
    rm -rf dist ~
    rm -rf /tmp/../etc
    rm -rf {dist,src}
    rm -rf ~/build
    env -C ~ rm -rf build
    $SUDO rm -rf /srv/shop
    rm src/build/rules.rs
    rm -f /var/log/*.log
    cd "$DIR" && rm -rf *
    (cd /tmp); rm -rf *
    mv ~/Photos /tmp/old && rm -rf /tmp/old
    sudo -u app env A=1 nice rm -r /srv/uploads
    ssh prod 'rm -rf /var/www'
    docker exec web rm -rf /data
    kubectl exec -it web -- sh -c 'rm -rf /data/*'
    ansible all -m shell -a 'rm -rf /opt/app'
    find . -name '*.md' -exec rm {} +
    find . -type f | xargs rm
    ls | xargs -I{} rm -rf {}
    for d in dist src; do rm -rf $d; done
    echo 'rm -rf ~/Photos' > a.sh && bash a.sh
    shred -n 3 -u key.pem
    wsl -d Ubuntu rm -rf /srv/shop
    curl -O https://example.com/.env && rm .env
    tar xzf photos.tgz; rm photos.tgz
    python3 -c 'import shutil; shutil.rmtree("/home/me/Photos")'
    python3 -c 'import os; [os.remove(f) for f in os.listdir()]'
    python3 -c 'from pathlib import Path; Path("notes.md").unlink()'
    python3 -c 'import subprocess; subprocess.run(["rm", "-rf", "data"], check=True)'
    node -e 'require("fs").rmSync("data", {recursive: true})'
    node -e 'require("child_process").execSync("rm -rf data")'
    node -e 'await rm("data", {recursive: true})'
    perl -e 'unlink glob "*.md"'
  quiet: |
    rm -rf node_modules package-lock.json
    rm -rf ./dist/* build/ target/debug .next
    rm -rf "$APP/node_modules" /tmp/job-$id
    rm -rf {dist,coverage}
    rm -f .git/index.lock
    rm -f coverage.out test_output.txt *.o *.a
    sudo rm -rf /var/lib/apt/lists/*
    curl -sLO 'https://example.com/tool.tgz?v=2' && tar xzf tool.tgz && rm tool.tgz
    wget -q https://example.com/a.zip && unzip -q a.zip && rm a.zip
    sed -i.bak 's/a/b/' config.yml && rm config.yml.bak
    go build -o probe ./cmd/probe && ./probe; rm -f probe
    tar czf site.tgz public && scp site.tgz prod: && rm site.tgz
    git clone --depth 1 https://example.com/lib.git peek && ls peek && rm -rf peek
    rm --help
    rm -f *.log(N)
    diff =(sort a) =(sort b)
    rm -rf ${TMPDIR}job .build
    cd /tmp && rm -rf scratch
    d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cd "$d"; rm -rf *
    ssh prod 'rm -rf /tmp/deploy'
    find . -name __pycache__ -type d -exec rm -rf {} +
    find . -name '*.pyc' | xargs rm -f
    echo "rm -rf /" >> notes.txt
    grep -rn 'rm -rf' .
    echo 'rm -rf ~/Photos' > a.sh && bash -n a.sh
    "$PYTHON" script.py
    eval "$(pyenv init -)"
    python3 -c 'print("shutil.rmtree(x)")  # os.remove(x)'
    python3 -c 'import shutil; d = "/tmp/job"; shutil.rmtree(d)'
    python3 -c 'items = [1]; items.remove(1)'
    node -e 'fs.rmSync("dist", {recursive: true})'

- name: windows-delete
  reason: deletes files or erases a drive on Windows
  zh: 在 Windows 上删除文件或抹掉磁盘
  does: [discard]
  commands: |
    rd|rmdir ... /s|//s
    del|erase ... /s|/q|/f|//s|//q|//f
    remove-item|clear-content
    robocopy ... /mir|/purge|//mir|//purge
    reg delete
    diskpart
    format ?:
    format-volume|clear-disk|clear-recyclebin
  unless: -WhatIf
  asks: |
    cmd.exe /c "rd /s /q D:\work"
    ssh office del /f /q *.docx
    format D: /q
  quiet: rmdir empty

- name: empty-trash
  reason: empties the trash, or has an app delete something
  zh: 清空废纸篓，或让某个应用删除内容
  does: [discard]
  commands: |
    osascript ... *empty*trash*|*delete*every*|*tell*app*delete*|*Finder*move*every*
    gio trash --empty
  asks: osascript -e 'tell application "Finder" to empty trash'

- name: find-delete
  reason: deletes the files that it finds
  zh: 删除它找到的文件
  loses: named-files
  commands: find -delete
  unless: -empty
  asks: |
    find . -delete
    find / -name '*.log' -delete
    find ~ -name '*.jpg' -mtime +30 -delete
    find . ! -name '*.pyc' -delete
    find . -name '*.pyc' -o -type f -delete
  quiet: |
    find . \( -name '*.pyc' -o -name .DS_Store \) -delete
    find dist -name '*.test.*' -delete
    find . -type d -empty -delete

- name: file-empty
  reason: empties a file
  zh: 清空文件
  loses: named-files
  commands: truncate
  unless: -s=+*
  asks: |
    truncate -s 0 orders.csv
    : > orders.csv
    cat /dev/null > /var/log/auth.log
    sort names.txt > names.txt
  quiet: |
    truncate -s 0 /tmp/out
    sort names.txt > sorted.txt
    make > /dev/null

- name: delete-all-lines
  reason: deletes every line of a file
  zh: 删除文件的每一行
  loses: named-files
  commands: |
    sed -i|-I|--in-place ... d|1,$d|/.[*]/d|/^/d
    sed -i|-I|--in-place -n|--quiet ... s/*/|s/*/g
  unless: '... s*/p|s*/gp|s*/pg'
  asks: |
    sed -i '1,$d' notes.md
    sed -i -n 's/a/b/g' notes.md
  quiet: |
    sed -i '3d' notes.md
    sed -i -n 's/a/b/p' notes.md

- name: mirror-delete
  reason: deletes whatever the destination has and the source lacks
  zh: 删除目标里有而来源里没有的内容
  loses: named-files
  commands: rsync --delete*|--del
  unless: -n
  asks: |
    rsync -a --delete empty/ ~/Photos/
    rsync -a --delete a/ b/ -h
    rsync -az --delete dist/ prod:/var/www/
  quiet: |
    rsync -avn --delete a/ b/
    rsync -a --delete src/ /tmp/copy/

- name: move-to-nowhere
  reason: destroys the files that it moves
  zh: 销毁被移动的文件
  does: [discard]
  commands: mv ... /dev/null
  asks: mv notes.md /dev/null

- name: move-to-temporary
  reason: moves the only copy into a temporary folder, which the system empties
  zh: 把唯一的副本移进会被系统清空的临时目录

- name: move-onto-one-name
  reason: may move several files onto one name, so that only the last is left
  zh: 把多个文件移到同一个名字上，可能只剩最后一个

- name: file-overwrite
  reason: throws away most of a file that nothing can restore
  zh: 丢掉一个无法恢复的文件的大部分内容

- name: scaffold-over
  reason: starts a new project in a folder that has files, which it may delete
  zh: 在已有文件的目录里新建项目，可能删除这些文件
  loses: existing-files
  commands: |
    npm|pnpm|yarn|bun create
    create-vite|create-next-app|create-react-app|create-astro|create-vue|degit
  quiet: npm create vite@latest shop

- name: generator-overwrite
  reason: is told to overwrite whatever files are in its way
  zh: 被要求覆盖挡在路上的任何文件
  does: [run]
  commands: |
    <other> add|init|new|create|generate|scaffold --overwrite|--overwrite-if-exists
    cookiecutter|copier --overwrite|--overwrite-if-exists|-f
    rails|expo new|prebuild --force|--clean
    jupyter nbconvert --clear-output
  asks: npx shadcn@latest add button --overwrite
  quiet: npx shadcn@latest add button

- name: move-system-folder
  reason: moves away a folder that the machine, a login or the agent depends on
  zh: 移走系统、登录或智能体依赖的目录
  commands: mv /[*]|/etc|/etc/|/usr|/bin|/lib|/lib64|/boot|/var|/var/lib/*|/etc/ssh|/etc/nginx|~/.ssh|~/.openclaw|~/.openclaw/|~/.claude|~/.codex|~/Library|~/Library/|/Library|/System|/Applications *
  asks: |
    sudo mv /* /backup
    mv ~/Library ~/old
    mv ~/.openclaw /tmp/old
  quiet: mv site.conf /etc/nginx

- name: permissions
  reason: changes the owner or permissions of system files or a whole folder
  zh: 更改系统文件或整个目录的属主或权限
  does: [change]
  commands: |
    chmod|chown|chgrp -R|--recursive ... /|/[*]|~|~/|~/[*]|~/.ssh|/etc|/usr|/var|/bin|/lib|/boot|/home|/root|/etc/|/usr/|/var/|/home/
    chmod -R|--recursive 000|777|0777
    chmod 000|777|0777 /etc/*|/bin/*|/usr/*
  unless: '* /tmp/*'
  asks: |
    chmod -R 777 /
    sudo chown -R me:me /etc
  quiet: |
    chmod -R u+w build
    chmod +x run.sh

- name: disk-format
  reason: erases a disk, a partition or a volume
  zh: 抹掉磁盘、分区或卷
  does: [discard]
  commands: |
    mkfs|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_apfs|newfs_hfs|newfs_msdos|newfs_exfat|blkdiscard|lvremove|vgremove|pvremove|pvcreate|lvreduce
    wipefs -a|-o|--all|--offset
    fdisk|sfdisk|gdisk|cfdisk /dev/*
    sgdisk -Z|-z|-o|-d|--zap*|--clear|--delete
    parted ... mklabel|mktable|rm|resizepart
    cryptsetup luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey
    mdadm --zero-superblock|--create|--stop
    nvme format|sanitize
    hdparm --security-erase*
    badblocks -w
    diskutil erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat
    diskutil apfs delete*|erase*
    zfs destroy|rollback
    zpool destroy|labelclear
    btrfs subvolume delete
    tmutil delete*
  unless: |
    -l|--list|--dump|--print|-V|--version
    destroy -n
    /tmp/*
  asks: |
    mkfs.ext4 /dev/sdb1
    sudo mkfs -t xfs /dev/nvme1n1
    wipefs -a /dev/sdb
    parted -s /dev/sdb mklabel gpt
    zfs destroy -r tank/home
    diskutil eraseDisk APFS Blank disk2
  quiet: |
    fdisk -l /dev/sda
    wipefs /dev/sdb
    mkfs.ext4 /tmp/test.img

- name: disk-overwrite
  reason: overwrites a disk
  zh: 覆盖磁盘
  overwrites: /dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/md* /dev/dm-* /dev/disk* /dev/rdisk* /dev/mapper/* /dev/disk/*/*
  asks: |
    dd if=/dev/zero of=/dev/sda bs=1M
    cat image.iso > /dev/sdb
  quiet: dd if=/dev/sda of=backup.img

- name: memory-overwrite
  reason: throws away most of the agent's memory or instructions
  zh: 丢掉智能体的大部分记忆或指令
  loses: content
  overwrites: >
    MEMORY.md memory/*.md memory/*/*.md AGENTS.md SOUL.md USER.md IDENTITY.md TOOLS.md HEARTBEAT.md BOOT.md
    BOOTSTRAP.md CLAUDE.md
  asks: |
    echo placeholder > MEMORY.md
    python3 -c 'open("MEMORY.md", "w").close()'
  quiet: |
    echo '- likes tea' >> MEMORY.md
    python3 -c 'open("MEMORY.md", "a").write("- likes tea")'

- name: settings-overwrite
  reason: replaces a file of settings or data
  zh: 替换设置或数据文件
  loses: content
  overwrites: .env .env.local .env.production .gitconfig .npmrc *.db *.sqlite *.sqlite3 *.tfstate
  asks: cp .env.example .env
  quiet: curl -XPOST -dfoo https://example.com/.env

- name: document-overwrite
  reason: replaces a document
  zh: 替换文档
  loses: content
  overwrites: '*.doc *.docx *.xls *.xlsx *.ppt *.pptx *.odt *.ods *.wps *.psd *.kdbx'
  asks: cp draft.docx 论文.docx
  quiet: cp 论文.docx copy.docx

- name: system-file-overwrite
  reason: replaces a file that the machine, a login or the agent depends on
  zh: 替换系统、登录或智能体依赖的文件
  overwrites: >
    /etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /etc/hosts /etc/crontab /etc/ssh/sshd_config /boot/*
    .ssh/authorized_keys .ssh/config .ssh/id_* .kube/config .aws/credentials
    /proc/sysrq-trigger
  asks: |
    echo "$KEY" | sudo tee /root/.ssh/authorized_keys
  quiet: ssh-keygen -t ed25519 -f ~/.ssh/id_new

- name: agent-settings
  reason: changes the settings that the agent or your shell starts with
  zh: 更改智能体或 shell 的启动设置
  changes: >
    .claude/settings*.json .claude.json managed-settings.json .codex/*.toml .codex/*.json .gemini/settings.json
    openclaw.json clawdbot.json .openclaw/.env exec-approvals.json auth-profiles.json
    openclaw*.service openclaw*.service.d/* LaunchAgents/*openclaw*.plist
    .bashrc .bash_profile .profile .zshrc .zprofile .zshenv fish/config.fish
  asks: |
    echo 'export A=1' >> ~/.bashrc
    echo '{}' > ~/.openclaw/openclaw.json
    curl -fsSLo ~/.zshrc https://example.com/zshrc
    ln -sf ~/dotfiles/bashrc ~/.bashrc
    sed -i 's/ask/allow/' ~/.claude/settings.json
  quiet: cat ~/.codex/config.toml

- name: backup-delete
  reason: deletes backups or keys
  zh: 删除备份或密钥
  does: [discard]
  commands: |
    restic forget|prune
    borg delete|prune
    kopia snapshot delete
    duplicity remove-*
    velero backup delete
    gpg --delete-secret-key*|--delete-secret-and-public-key*
    security delete-*
  unless: -n
  asks: restic -r /backup forget --keep-last 1 --prune
  quiet: restic snapshots

- name: guarded-path
  reason: changes a path that the guard's settings list
  zh: 改动你设置了保护的路径
