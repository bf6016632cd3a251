# What may be deleted without a question. Spaces separate names, and `*` is a wildcard.

# What lies under these, unless it is or holds a home folder, a workspace or a project.
temporary_folders: >
  /tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /var/folders /private/var/folders /var/cache /var/lib/apt/lists

# A folder with one of these is a project.
project_files: .git .hg .svn .jj package.json Cargo.toml pyproject.toml go.mod pom.xml

# Only tools write these, and they write them again.
generated: >
  node_modules bower_components .pnpm-store .npm .next .nuxt .output .svelte-kit .astro .angular .expo .docusaurus
  .turbo .vite .parcel-cache .nyc_output .eslintcache .cache Caches storybook-static playwright-report test-results
  __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv .coverage htmlcov .ipynb_checkpoints *.egg-info
  .gradle .build .dart_tool DerivedData CMakeFiles CMakeCache.txt cmake-build-* .zig-cache zig-out _build _site .terraform
  *.pyc *.pyo *.o *.class *.tsbuildinfo *.swp .DS_Store Thumbs.db

# People use these of those names too, so undo leaves them out only where git ignores them.
also_peoples: .cache Caches .output .build _build _site test-results playwright-report htmlcov .terraform .venv venv

# Files that tools leave behind. These count unless git shows uncommitted changes in them, or they lie straight in the
# home folder or under one of the kept folders. The same limits hold for the next two lists.
by_products: >
  *.tmp *.log *.pid *.sock *.orig *.rej *.lock package-lock.json pnpm-lock.yaml bun.lockb nohup.out a.out
  *.a *.prof *.cpuprofile cover.out coverage.out coverage.html coverage.xml coverage.json lcov.info junit.xml

# Usually output, but a name is no proof. These count only with a cache tag, or if git ignores them in a project that has
# a build file.
output: build dist dist-* out target obj coverage Pods test[-_]output* test.db* test[-_]*.db* test.sqlite* test[-_]*.sqlite*

build_files: >
  package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle build.gradle.kts Makefile CMakeLists.txt
  meson.build Package.swift Podfile Gemfile composer.json mix.exs pubspec.yaml deno.json global.json

# People keep work in these too. They count only where there is nothing, or nothing can be seen because the call is past.
scratch: tmp .tmp temp .temp tmp[-_]*

kept_folders: src lib docs memory data log backup backups etc Documents Desktop Pictures Photos 文档 桌面 图片 照片 备份

# A container or a Compose file with one of these words in its name may be stopped and removed.
throwaway_words: test tests e2e tmp temp scratch smoke

# A database on this machine may be dropped if its name ends with one of these, as `shop_test` does.
test_database_words: test e2e
