- name: tool-delete
  reason: calls a tool that deletes something
  tools: |
    ... delete|remove|destroy|drop|purge|wipe|erase|truncate|terminate|uninstall|rm|rmdir|unlink|forget|expunge
    ... empty|clear trash|bin|all|table|database|memory|calendar
  unless: |
    process|browser
    get|list|search|find|read|describe|preview|undo|restore|can|is
    ... get|list|search|describe|preview|undo ... delete|remove|drop|purge
    ... drag|reaction|react|label|labels|tag|background|watermark|breakpoint|listener|down
  asks: |
    tool delete_all
    tool cron remove
    tool message delete
    tool mcp__gmail__batchDeleteEmails
    tool drop_table
    tool gmail_empty_trash
    tool memory_forget
  quiet: |
    tool process remove
    tool list_deleted_files
    tool get_delete_status
    tool drag_and_drop
    tool slack_remove_reaction

- name: subcommand-delete
  reason: runs a subcommand that is named for deleting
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
    himalaya message delete 1 2
    gog gmail batch delete 1
    make destroy
  quiet: |
    go test -run delete
    gog gmail search delete
    git log delete
    make -n destroy

- name: unreadable
  reason: cannot be parsed, or is too large or too deeply nested to check
  asks: echo 'open
