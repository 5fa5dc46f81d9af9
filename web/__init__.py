"""Label search for browsers and Node: the npm package, and how it is built. See docs/browser.md."""
