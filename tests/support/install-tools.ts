// Installs before ava starts, since its workers would race each other and its time limit.
import * as tools from "./toolchain";

async function inTurn(...installers) {
  for (const install of installers) await install();
}

const awsProviders = Object.keys(tools.AWS_RELEASES).map((major) => () => tools.terraformProvider(major));

/** Side by side, so that one build compiles while another downloads. */
const forCluster = () =>
  Promise.all([
    inTurn(
      tools.oldCli,
      tools.controlPlaneFolder,
      tools.actionlintFolder,
      tools.helmFolder,
      tools.motoFolder,
      tools.newestNodePath,
      ...awsProviders,
    ),
    inTurn(tools.awsJudgeFolder, tools.kwok),
    inTurn(tools.currentCli, tools.languageHostFolder),
    tools.kubernetesProviderFolder(),
  ]);

void (process.argv[2] === "cluster" ? forCluster() : tools.everydayCli());
