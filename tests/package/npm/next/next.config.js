module.exports = {
  serverExternalPackages: ['mempin'],
  // The rest is for the test: keep only the traced files, as a deployment does, and look up no updates.
  output: 'standalone',
  experimental: { agentUpgrade: false },
};
