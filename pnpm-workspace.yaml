# For a pi that installs with pnpm, which does not read `workspaces` of package.json. See git-install/package.json.
packages: [git-install]
publicHoistPattern: [effect]
