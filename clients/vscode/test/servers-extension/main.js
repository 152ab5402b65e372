const { LanguageClient } = require(process.env.LANGUAGE_CLIENT);

exports.activate = () => {
  const servers = {
    c: { command: process.env.CLANGD, args: ["--background-index=false"] },
    python: { command: process.env.BASEDPYRIGHT, args: ["--stdio"] },
  };
  for (const [language, server] of Object.entries(servers)) {
    const documentSelector = [{ scheme: "file", language }];
    void new LanguageClient(language, server, { documentSelector }).start();
  }
};
