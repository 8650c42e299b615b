name: eks-guard
description: Previews, updates or destroys a Pulumi stack with eks-guard, writes the job summary and keeps one pull request comment up to date.

inputs:
  command:
    description: One of preview, up and destroy. The last two go ahead if their preview passes.
    default: preview
  stack:
    description: The stack. By default, the selected one.
    default: ""
  working-directory:
    description: The folder of the Pulumi project.
    default: .
  stage:
    description: Which policies block. One of observe, core and full.
    default: full
  config:
    description: A file of levels and waivers to lay over the stage, relative to the working directory. By default, the nearest eks-guard.yaml.
    default: ""
  break-glass:
    description: The reason for up or destroy to go ahead past what blocks.
    default: ""
  pack:
    description: The folder of a pack of your own that is built on eks-guard, relative to the working directory. Install it first.
    default: ""
  group-only:
    description: Set it to true to go by the stack's policy group alone. The stage then has no effect.
    default: "false"
  pulumi-flags:
    description: More flags for Pulumi, one on each line, such as --refresh or --target=<urn>.
    default: ""
  comment:
    description: Set it to false to leave the pull request alone.
    default: "true"
  github-token:
    description: It needs to write to pull requests.
    default: ${{ github.token }}
  docs-url:
    description: Where the docs folder can be read. By default, in the repository that the action came from.
    default: ""

outputs:
  result:
    description: One of passed, blocked and could-not-check.
    value: ${{ steps.preview.outputs.result }}
  report:
    description: The path of the report, as JSON.
    value: ${{ steps.preview.outputs.report }}

runs:
  using: composite
  steps:
    - name: Build eks-guard, unless it came built
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/action/main.js || { npm ci --ignore-scripts && npm run build; }
    - name: Run eks-guard
      id: preview
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action/main.js"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_GROUP_ONLY: ${{ inputs.group-only }}
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_STAGE: ${{ inputs.stage }}
        INPUT_BREAK_GLASS: ${{ inputs.break-glass }}
        INPUT_PACK: ${{ inputs.pack }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PULUMI_FLAGS: ${{ inputs.pulumi-flags }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_DOCS_URL: ${{ inputs.docs-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
