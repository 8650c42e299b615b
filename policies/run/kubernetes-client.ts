// What the pack needs of Kubernetes' client library. The build bundles it: the package is large, and is an ES module.
export { KubeConfig } from "@kubernetes/client-node/dist/config";
export { ExecAuth } from "@kubernetes/client-node/dist/exec_auth";
export { FileAuth } from "@kubernetes/client-node/dist/file_auth";
