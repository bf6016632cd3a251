- name: git-reset-commits
  reason: throws away uncommitted changes, and takes commits off the branch
  zh: 丢掉未提交的修改，并从分支上移除提交
  does: [revert, change-git]
  loses: changes-and-commits
  commands: git reset --hard *
  unless: reset HEAD
  asks: |
    git reset --hard HEAD~3
    git fetch && git reset --hard origin/main

- name: git-discard
  reason: throws away uncommitted changes
  zh: 丢掉未提交的修改
  does: [revert, change-git]
  loses: all-changes
  commands: |
    git reset --hard
    git checkout --force|-f
    git switch --force|-f|--discard-changes
    git checkout-index --force|-f
    git read-tree --reset -u
    git apply -R|--reverse
  unless: apply --check|--cached|--stat
  asks: |
    git reset --hard
    git -C ../app reset --hard HEAD
    git checkout -f main
    git switch --discard-changes main
    git diff | git apply -R
  quiet: |
    git reset --soft HEAD~2
    git reset HEAD notes.md
    git checkout -b fix main
    git commit -m "undo git reset --hard"

- name: git-discard-submodules
  reason: throws away uncommitted changes in submodules
  zh: 丢掉子模块里未提交的修改
  does: [revert, change-git]
  commands: git submodule update|deinit --force|-f
  asks: git submodule update --init --force
  quiet: git submodule update --init

- name: git-discard-files
  reason: throws away uncommitted changes
  zh: 丢掉未提交的修改
  does: [revert, change-git]
  loses: named-changes
  commands: |
    git checkout --
    git checkout ... .|*/|*.[a-z]|*.[a-z][a-z]|*.[a-z][a-z][a-z]|*.json|*.yaml|*.toml|*.html|*.java
    git restore --worktree|-W
    git rm --force|-f
  unless: |
    checkout -b|-B|--track|--orphan
    --cached
  asks: |
    git checkout -- .
    git checkout src/main.rs
    git restore --staged --worktree .
    git rm -rf src
  quiet: |
    git checkout release/v1.2
    git checkout --theirs src/main.rs
    git rm -r old

- name: git-restore
  reason: throws away uncommitted changes
  zh: 丢掉未提交的修改
  does: [revert, change-git]
  loses: named-changes
  commands: git restore
  unless: --staged|-S
  asks: git restore .
  quiet: git restore --staged .

- name: git-checkout-path
  reason: throws away uncommitted changes
  zh: 丢掉未提交的修改
  loses: changes-if-paths
  commands: git checkout|switch *
  unless: -b|-B|-c|-C|--create|--track|--orphan
  quiet: git checkout main

- name: git-abort
  reason: gives up a merge or a rebase, and throws away the changes made since it stopped
  zh: 放弃合并或变基，并丢掉它停下之后所做的修改
  does: [revert, change-git]
  loses: all-changes
  commands: |
    git merge|rebase|cherry-pick|revert|am --abort|--skip
    git reset --merge
  asks: |
    git rebase --skip
    git merge --abort
  quiet: git rebase --continue

- name: git-clean
  reason: deletes files that git does not track
  zh: 删除 git 未跟踪的文件
  does: [revert, change-git]
  loses: untracked
  commands: git clean
  unless: -n|-i|--interactive
  asks: |
    git clean -fdx
  quiet: |
    git clean -nd
    git clean -fd --dry-run

- name: git-force-push
  reason: overwrites or deletes history on the remote
  zh: 覆盖或删除远程的历史
  commands: |
    git push --force|-f|--mirror|--delete|-d|--prune
    git push ... +*|:?*
    git push --force-with-lease ... main|master|trunk|develop|prod*|release*|*:main|*:master
  unless: -n
  asks: |
    git push --force
    git push -uf origin main
    git push origin +main
    git push origin :old
    git push origin --delete old
    git push --force-with-lease origin main
  quiet: |
    git push -u origin fix
    git push --force-with-lease origin fix
    git push --follow-tags

- name: git-delete-branch
  reason: deletes a branch, and with it the commits that are nowhere else
  zh: 删除分支，以及只在它上面的提交
  does: [discard]
  loses: branch-commits
  commands: |
    git branch -D
    git branch --delete|-d --force|-f
    git update-ref -d
  asks: git branch -D wip
  quiet: git branch -d merged

- name: git-move-branch
  reason: moves a branch that is there, and leaves behind the commits that are nowhere else
  zh: 移动已有的分支，丢下只在它上面的提交
  does: [rewrite-history, change-git]
  loses: moved-branch
  commands: |
    git checkout -B
    git switch -C|--force-create
    git branch -f|--force|-M|-C
  unless: -d|-D|--delete
  quiet: git checkout -B fix origin/main

- name: git-drop-stash
  reason: throws away stashed changes
  zh: 丢掉贮藏的修改
  does: [discard]
  loses: stashes
  commands: git stash drop|clear
  asks: git stash clear
  quiet: git stash pop

- name: git-remove-worktree
  reason: deletes a working tree, with what git does not have of it
  zh: 删除工作树及其中 git 没有保存的内容
  does: [discard]
  loses: worktree
  commands: git worktree remove
  asks: git worktree remove --force ../fix
  quiet: git worktree remove ../fix

- name: git-erase-history
  reason: rewrites all history, or erases the commits that git could still recover
  zh: 改写全部历史，或抹掉 git 还能找回的提交
  does: [rewrite-history, change-git]
  commands: |
    git filter-branch|filter-repo|prune
    git-filter-repo|bfg
    git reflog expire|delete
    git gc --prune=now|--prune=all
    git lfs migrate import|export
  unless: |
    --analyze|--version
    prune -n
  asks: |
    git reflog expire --expire=now --all
    git gc --aggressive --prune=now
    git filter-repo --path secrets --invert-paths
  quiet: |
    git gc
    git remote prune origin

- name: other-version-control
  reason: throws away uncommitted changes or history
  zh: 丢掉未提交的修改或历史
  does: [revert]
  commands: |
    hg purge|strip
    hg revert --all|-a|--no-backup|-C
    hg update|up --clean|-C
    svn revert
    jj abandon|restore
    svn cleanup --remove-unversioned
  asks: svn revert -R .
  quiet: hg update

- name: forge-delete
  reason: deletes a repository, or a part of one, on its server
  zh: 删除服务器上的仓库或其一部分
  does: [discard]
  commands: |
    gh|glab|tea repo|release|issue|secret|variable|gist|project|codespace|ssh-key delete|delete-asset|remove
    gh|glab api -X=delete|--method=delete
    gh repo sync --force
    gh repo archive
    gh|glab pr|mr close --delete-branch
  asks: |
    gh repo delete acme/shop --yes
    gh api -X DELETE repos/acme/shop
  quiet: |
    gh pr merge 12 --squash --delete-branch
    gh issue create --title delete

- name: forge-bypass
  reason: merges past the checks and reviews that protect the branch
  zh: 绕过保护分支的检查和评审进行合并
  commands: gh pr merge --admin
  asks: gh pr merge 12 --admin

- name: package-unpublish
  reason: withdraws a published package
  zh: 撤回已发布的软件包
  does: [discard]
  commands: |
    npm|pnpm unpublish
    cargo|gem yank
    dotnet nuget delete
  unless: --undo
  asks: npm unpublish shop --force
  quiet: npm uninstall left-pad
