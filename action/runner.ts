// What the action needs of GitHub's runner. The build bundles it, so that no other user has to install that package.
export { getInput, getMultilineInput, setOutput, summary, warning } from "@actions/core";
