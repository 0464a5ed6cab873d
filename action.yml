name: statewalk
description: Explore a running app, or run a regression suite on it
inputs:
  command:
    description: explore or test
    default: explore
  target:
    description: The app's address or folder. statewalk.toml or the suite may name it instead
  start:
    description: A command that serves the app
  suite:
    description: For test, the suite's file
  out:
    description: A new folder for the run or the report, with junit.xml
    default: statewalk-out/action
  arguments:
    description: Further flags, parted by white space
runs:
  using: composite
  steps:
    - name: Install statewalk
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/.github/install.sh"'
    - name: Run statewalk
      shell: bash
      # The inputs go through variables, so that none is read as code.
      env:
        COMMAND: ${{ inputs.command }}
        TARGET: ${{ inputs.target }}
        START: ${{ inputs.start }}
        SUITE: ${{ inputs.suite }}
        OUT: ${{ inputs.out }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/.github/action.sh"'
