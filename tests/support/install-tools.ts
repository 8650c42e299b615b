// Installs before ava starts, since its workers would race each other and its time limit.
import * as tools from "./toolchain";

const FOR_CLUSTER = [
  tools.oldCli,
  tools.controlPlaneFolder,
  tools.actionlintFolder,
  tools.currentCli,
  tools.kubernetesProviderFolder,
  tools.languageHostFolder,
];

void (async () => {
  for (const install of process.argv[2] === "cluster" ? FOR_CLUSTER : [tools.everydayCli]) await install();
})();
