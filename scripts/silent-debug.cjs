// Stands in for the package `debug`, through which simple-git would print its trace past our check for control
// characters whenever the user has set DEBUG.
const debug = () => Object.assign(() => {}, { namespace: '', extend: debug });
module.exports = Object.assign(debug, { formatters: {} });
