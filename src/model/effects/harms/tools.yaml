- name: mail-delete
  reason: trashes or deletes mail
  zh: 删除邮件或把它们移进垃圾箱
  acts: [delete-mail]
  asks: |
    himalaya message delete 1 2
    gog gmail batch modify 18c1 18c2 --add TRASH
    gog gmail search old --json | jq -r '.[].id' | xargs -I{} gog gmail trash {}
    tool mcp__gmail__batchDeleteEmails
    tool gmail_empty_trash
  quiet: gog gmail search in:trash

- name: payment
  reason: pays, or places an order
  zh: 付款或下单
  acts: [pay]
  asks: |
    stripe payment_intents create --amount 4200 --currency eur
    ordercli foodora reorder 1234 --confirm
    tool mcp__shop__place_order
    tool mcp__bank__transfer_money
    tool mcp__billing__pay_invoice
  quiet: |
    stripe charges list
    git checkout -b pay
    tool mcp__shop__list_orders
    tool mcp__stripe__create_payment_link
    tool mcp__git__git_checkout

- name: public-share
  reason: lets anyone who has the link in
  zh: 让任何拿到链接的人都能访问
  does: [share, publish]
  commands: |
    <other> ... share|permission|permissions --anyone|--public|--everyone
    <other> ... share|permission|permissions ... anyone|public|everyone
    <other> ... share|permission|permissions --to=anyone|--type=anyone|--access=public
    rclone link
  tools: |
    ... share|sharing|permission|permissions ... public|publicly|anyone
    ... create|make ... public|shared link|url
    ... make ... public
  unless: ... get|list|search|remove|delete|revoke
  asks: |
    gog drive share 1aB --to anyone --role reader
    gog drive share 1aB --anyone
    rclone link remote:taxes.pdf
    tool mcp__drive__create_public_link
  quiet: |
    gog drive share 1aB --email ann@example.com
    tool mcp__drive__share_file

- name: batch-change
  reason: changes many mails, events or messages at once
  zh: 一次改动许多邮件、日程或消息
  does: [change]
  commands: <other> gmail|mail|calendar|contacts|drive ... batch|batchModify|clear
  tools: ... batch|bulk ... modify|archive|move|cancel ... mail|mails|email|emails|messages|threads|events
  unless: ... get|list|search
  asks: |
    gog gmail batch modify 18c1 18c2 --remove INBOX
    tool batch_modify_emails

- name: mass-message
  reason: sends a message to a whole list of people
  zh: 向一整份名单上的人发送消息
  does: [send-message]
  commands: openclaw message broadcast
  tools: |
    ... send ... campaign|newsletter|broadcast|bulk|mass
    ... bulk|mass|batch send
    message broadcast
  unless: ... test
  asks: tool mcp__lists__send_campaign
  quiet: tool mcp__lists__send_test_campaign

- name: make-public
  reason: makes something public, which cannot be taken back
  zh: 把内容公开，而且无法收回
  does: [publish]
  commands: |
    gh|glab repo create --public
    gh|glab repo edit|update --visibility=public
    gh gist create
    gh|glab release create
    gh api ... private=false|visibility=public
    npm|pnpm|yarn|bun|cargo|poetry|uv|flit|hatch|vsce|ovsx|changeset|lerna|jsr|deno|clawhub publish
    npm access public
    twine upload
    gem|nuget push
    dotnet nuget push
    pod trunk push
    aws s3|s3api --acl=public-*
  tools: |
    ... create gist|release
    ... publish package|post|article
  unless: --draft|-n
  asks: |
    gh repo create shop --public --source . --push
    gh repo edit --visibility public
    gh gist create notes.md
    npm publish
    tool mcp__github__create_gist
  quiet: |
    gh repo create shop --private
    npm publish --dry-run
    git push origin main

- name: tool-delete
  reason: calls a tool that deletes something
  zh: 调用一个删除内容的工具
  does: [discard]
  tools: |
    ... delete|remove|destroy|drop|purge|wipe|erase|truncate|terminate|uninstall|rm|rmdir|unlink|forget|expunge|trash
    ... empty|clear|reset trash|bin|all|table|database|memory|calendar|sheet|values|collection|branch
  unless: |
    process|browser
    cron|team delete
    get|list|search|find|read|describe|preview|undo|restore|can|is
    ... get|list|search|describe|preview|undo ... delete|remove|drop|purge
    ... drag|reaction|react|label|labels|tag|background|watermark|breakpoint|listener|down
  asks: |
    tool delete_all
    tool cron remove
    tool message delete
    tool drop_table
    tool drive_trash_file
    tool memory_forget
  quiet: |
    tool process remove
    tool CronDelete
    tool TeamDelete
    tool list_deleted_files
    tool get_delete_status
    tool drag_and_drop
    tool slack_remove_reaction

- name: subcommand-delete
  reason: runs a subcommand that is named for deleting
  zh: 运行一个用于删除的子命令
  does: [discard]
  commands: |
    <other> delete|destroy|purge|wipe|erase
    <other> * delete|destroy|purge|wipe|erase
    <other> * * delete|destroy|purge|wipe|erase
    make|just destroy|*-destroy|destroy-*
    trash-empty
  unless: |
    ... help|test|search|find|list|grep|show|cache|add|new|create|say|send
    -n
  asks: |
    gog calendar delete primary 1
    make destroy
  quiet: |
    go test -run delete
    gog gmail search delete
    git log delete
    coverage erase
    make -n destroy

- name: unreadable
  reason: cannot be parsed, or is too large or too deeply nested to check
  zh: 运行一条无法解析、过大或嵌套过深的命令
  does: [run]
  asks: echo 'open
