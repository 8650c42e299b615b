# Previews each merge request with eks-guard, which your package.json has. Copy it into .gitlab-ci.yml, and set
# PULUMI_STACK, PULUMI_ACCESS_TOKEN and your AWS credentials as CI/CD variables.
eks-guard:
  image: pulumi/pulumi
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  timeout: 30m
  before_script:
    - npm ci
  script:
    - npx --no eks-guard preview --stack "$PULUMI_STACK" --output junit=eks-guard.xml --output markdown=eks-guard.md
  artifacts:
    when: always
    paths:
      - eks-guard.md
    reports:
      junit: eks-guard.xml
