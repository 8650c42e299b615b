name: argo-cd
runtime: nodejs
description: What a platform team provides for an app that Argo CD deploys
