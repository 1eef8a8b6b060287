"""A package, so that the browsers close when its tests end: Playwright holds the event loop till then."""
