// Relative links let the page be served from any folder.
export default { base: "./" };
