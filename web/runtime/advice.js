/** What to tell the author of an app that needs a build. core/preview/inspect.c says the same. */

const BUILD = "Build the project and serve its output folder, such as dist";

/** @param {string} path */
export const uncompiledAdvice = (path) =>
  `${path} must be compiled before a browser can run it. ${BUILD}.`;

/** @param {string} name */
export const bareNameAdvice = (name) =>
  `"${name}" is a package name, which a browser cannot import. ${BUILD}, or add an import map.`;
