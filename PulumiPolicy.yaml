runtime: nodejs
description: Stops the changes that take an Amazon EKS cluster down or wedge its stack.
