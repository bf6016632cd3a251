/** `clawhooks attach` writes install.js. */
declare const install: {
  binary: string;
  stateDir: string;
  configFile: string;
  listenersFile: string;
  build: string;
};
export default install;
