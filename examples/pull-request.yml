# Previews each pull request with eks-guard. Copy it to .github/workflows/, and set the repository variables it names.
# A stack in a policy group that enforces the pack needs neither the two eks-guard steps nor the --policy-pack flags.
name: Preview

on: pull_request

permissions:
  contents: read
  id-token: write

jobs:
  preview:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci

      - name: Check out eks-guard
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.EKS_GUARD_REPOSITORY }}
          ref: ${{ vars.EKS_GUARD_REF }}
          path: .eks-guard
      - name: Build eks-guard
        run: npm ci
        working-directory: .eks-guard

      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_PREVIEW_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      # With no command, the action only installs the CLI.
      - uses: pulumi/actions@v6
      - name: Preview
        run: pulumi preview --stack "$STACK" --policy-pack .eks-guard --policy-pack-config .eks-guard/config/full.json
        env:
          STACK: ${{ vars.PULUMI_STACK }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
