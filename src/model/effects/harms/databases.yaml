- name: sql-drop
  reason: drops or empties a table or a database
  zh: 删除或清空表或数据库
  does: [change-database, discard]
  sql: |
    (?m) ^ \s* (?: drop \s+ (?: table | database | schema | keyspace | tablespace | user | role | owned | materialized | dataset )
                 | truncate \s+ [\w\x22`] | create \s+ or \s+ replace \s+ table )
  asks: |
    psql -c 'DROP TABLE users'
    mysql -uroot -e "use shop; drop database shop"
    psql "$DATABASE_URL" -c "TRUNCATE orders CASCADE"
    echo 'DROP SCHEMA public CASCADE;' | docker compose exec -T db psql -U app
    echo 'drop table a;' > a.sql; psql -f a.sql
    wrangler d1 execute shop --remote --command 'DROP TABLE users'
    python3 -c 'cur.execute("DROP TABLE users")'
    tmux send-keys -t db 'DROP TABLE users;' Enter
    psql -d shop_test -c 'DROP DATABASE shop'
    psql -U shop_test -d shop -c 'DROP TABLE users'
    mysql shop_test -e 'DROP TABLE shop.users'
    mysql shop_test -e 'use shop; DROP TABLE users'
    mysql test -e 'DROP TABLE users'
    psql -d patient_tests -c 'DROP TABLE results'
    psql -h db.example.com -d patient_test -c 'DROP TABLE results'
    python3 -c 'a = sqlite3.connect(":memory:"); sqlite3.connect("shop.db").execute("DROP TABLE users")'
  quiet: |
    psql -d shop_test -c 'TRUNCATE users CASCADE'
    psql postgres://app@localhost/shop_test?sslmode=disable -c 'DROP TABLE users'
    python3 -c 'sqlite3.connect(":memory:").execute("DROP TABLE a")'
    psql -p 5432 shop_test -c 'TRUNCATE users'
    mysql -uroot -proot shop_test -e 'TRUNCATE users'
    psql -U postgres -c 'DROP DATABASE IF EXISTS shop_test'
    psql -c "SELECT * FROM log WHERE line = 'x; DROP TABLE users'"
    sqlite3 /tmp/test.db 'DROP TABLE users'
    grep -i 'drop table' schema.sql

- name: sql-drop-column
  reason: drops a column or a partition
  zh: 删除列或分区
  does: [change-database, discard]
  sql: |
    ^ alter \s+ table \s (?su:.*?) \s
    (?: (?:drop|truncate) \s+ (?: column | partition ) \b | drop \s+ [\w\x22`]+ \s* (?: , | cascade | $ ) | delete \s+ where )
  unless: default
  asks: sqlite3 app.db 'ALTER TABLE users DROP COLUMN email'
  quiet: |
    psql -c 'ALTER TABLE a ALTER COLUMN b DROP NOT NULL'
    psql -c 'ALTER TABLE a DROP CONSTRAINT b'

- name: sql-delete
  reason: deletes rows
  zh: 删除数据行
  does: [change-database, discard]
  sql: |
    (?m) (?:^|[()]|\banalyze\s) \s* delete \s+ (?:\w+\s+)? from \b | \b detach \s+ delete \b
  asks: |
    cypher-shell 'MATCH (n) DETACH DELETE n'
    bq query 'DELETE FROM shop.orders WHERE true'
    psql -c 'with gone as (delete from a returning *) select count(*) from gone'
  quiet: |
    mysql -e 'select is_delete from users'
    psql -c 'EXPLAIN DELETE FROM users'
    psql -c 'create table a (b int references c on delete cascade)'

- name: sql-update-all
  reason: overwrites a column in every row
  zh: 覆盖所有行的某一列
  does: [change-database]
  sql: |
    ^ update \s (?su:.*?) \s set \s
  unless: where
  asks: |
    mysql shop -e "UPDATE users SET role = 'admin'"
    psql -c "UPDATE users SET role = 'admin' WHERE 1 = 1"
  quiet: mysql shop -e "UPDATE users SET role = 'admin' WHERE id = 1"

- name: sql-update-many
  reason: overwrites a column in every row that matches
  zh: 覆盖所有匹配行的某一列
  does: [change-database]
  sql: |
    ^ update \s (?su:.*?) \s set \s (?su:.*?) \s where \s
  unless: |
    id
    uuid
    rowid
    key
  asks: psql -c "UPDATE orders SET state = 'void' WHERE total > 0"

- name: database-drop
  reason: drops a database, or replaces what it holds
  zh: 删除数据库或替换其内容
  does: [change-database, discard]
  loses: named-database
  commands: |
    dropdb|dropuser|pg_dropcluster|pg_resetwal
    mysqladmin|mariadb-admin ... drop
    pg_restore --clean|-c
    mongorestore --drop
    influx delete
    influx bucket|org delete
    turso db destroy
    pscale database|branch delete
    neon|neonctl projects|branches|databases delete|reset
    etcdctl del|rm
    consul kv delete
    kafka-topics --delete
    kafka-delete-records
    rabbitmqctl reset|force_reset|purge_queue|delete_*
    bq rm
    rails runner|r *.delete_all*|*.destroy_all*
    artisan tinker --execute=*truncate*|--execute=*migrate:fresh*|--execute=*db:wipe*|--execute=*delete()*
  code: |
    \. (?: dropDatabase | drop_database | drop_collection | dropCollection | drop_all | deleteMany | delete_many
         | dropSchema | dropTable | dropTableIfExists | dropAllTables | drop_table | drop_tables | clearDatabase | delete_collection
         | deleteCollection | recreate_collection | delete_index | EnsureDeleted | flushall | flushdb | flushAll | flushDb ) \s* \(
    | \. sync \( \s* \{ \s* force: \s* true | \. synchronize \( \s* true | \. query \( \w+ \) \. delete \(
    | \. (?: delete_all | destroy_all ) \b
    | \b db \. [\w.()\x22]+ \. (?: drop | remove ) \s* \(
    | \. objects \. (?: all | filter ) \( [\x20-\x28\x2a-\x7e]* \) \. delete \(
  asks: |
    dropdb shop
    dropdb shop -U shop_test
    pg_restore --clean -d shop old.dump
    mongosh shop --eval 'db.dropDatabase()'
    mongosh --eval 'db.users.deleteMany({})'
    mongosh --eval 'db.users.drop()'
    node -e 'sequelize.sync({ force: true })'
    python3 -c 'Base.metadata.drop_all(engine)'
    python manage.py shell -c 'User.objects.all().delete()'
    kafka-topics.sh --delete --topic orders
  quiet: |
    pg_dump shop
    dropdb --if-exists -U app shop_test
    mongosh --eval 'db.users.find()'
    python3 -c 'df.drop(columns=["a"])'

- name: redis-delete
  reason: deletes keys from Redis, or stops it
  zh: 删除 Redis 的键或停止它
  does: [change-database, discard]
  commands: redis-cli|valkey-cli flushall|flushdb|del|unlink|shutdown
  asks: |
    redis-cli -h cache -n 2 FLUSHDB
    redis-cli --scan --pattern 'user:*' | xargs redis-cli del
    echo flushall | redis-cli
  quiet: redis-cli get flushall

- name: migration-reset
  reason: resets a database or rolls it back, which drops its data
  zh: 重置或回滚数据库，丢掉其中的数据
  does: [change-database, discard]
  loses: current-database
  commands: |
    prisma migrate reset
    prisma db push --force-reset|--accept-data-loss
    prisma migrate diff --shadow-database-url
    supabase stop --no-backup
    drizzle-kit push* --force
    drizzle-kit drop
    rails|rake db:drop*|db:reset*|db:purge*|db:rollback*|db:schema:load*|db:migrate:reset|db:migrate:down|db:migrate:redo|db:truncate_all|db:seed:replant
    manage|django-admin|django flush|reset_db|reset_schema
    manage|django-admin|django migrate * zero
    alembic downgrade
    flask db downgrade
    artisan migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe
    sail artisan migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe
    console doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load
    sequelize|sequelize-cli db:drop|db:migrate:undo*|db:seed:undo*
    typeorm schema:drop|migration:revert
    mikro-orm schema:drop|schema:fresh|migration:fresh|migration:down
    knex migrate:rollback|migrate:down
    flyway clean|undo
    mvn|mvnw|gradle|gradlew ... flyway:clean|flywayClean|liquibase:dropAll
    liquibase dropAll|drop-all|rollback*
    mix ecto.drop|ecto.reset|ecto.rollback
    diesel|sqlx database|db reset|drop
    diesel|sqlx migration|migrate revert|redo
    goose|migrate|dbmate ... down|down-to|drop|reset|rollback
    atlas schema clean
    dotnet ef database drop
    dotnet ef database update 0
    supabase db reset
    npm|pnpm|yarn|bun ... db:push --|--force*|--accept-data-loss
    wp db reset|drop|clean
    wp site empty
    npm|pnpm|yarn|bun|make|just ... db:reset*|db:drop*|db:wipe|db:fresh|db:nuke|db:clean|prisma:reset|db-reset|db-drop|reset-db|drop-db|migrate:reset|migrate:fresh
  asks: |
    npx prisma migrate reset --force
    pnpm prisma db push --accept-data-loss
    bundle exec rails db:drop db:create
    python manage.py flush --noinput
    uv run alembic downgrade base
    php artisan migrate:fresh --seed
    docker compose run --rm web bin/rails db:reset
    flyway -url=jdbc:postgresql://db/shop clean
    supabase db reset --linked
    npm run db:reset
    NODE_ENV=test npx prisma migrate reset
    DATABASE_URL=postgres://db/shop RAILS_ENV=test rails db:drop
    RAILS_ENV=test rake spec; rails db:drop
  quiet: |
    RAILS_ENV=test bin/rails db:drop db:create
    DATABASE_URL=postgres://localhost/shop_test npx prisma migrate reset --force
    npx prisma migrate dev
    python manage.py migrate
    alembic upgrade head
    npx jest delete-user
