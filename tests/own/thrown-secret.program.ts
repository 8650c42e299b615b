import { pulumi } from "../support/building-blocks";

export const withLogin = (login) =>
  new pulumi.CustomResource("aws:ssm/parameter:Parameter", "login", { value: pulumi.secret(login) });
