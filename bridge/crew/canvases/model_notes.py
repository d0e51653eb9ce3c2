"""What a model must know to write code for the Penpot canvas."""

MODEL_NOTES = """\
Write the body of an async JavaScript function for Penpot's Plugin API, which is the global `penpot`. There is no \
`window` or `document`. It runs once on an empty page, and must be under 90 KB and end within 30 seconds. Each \
top-level board that it makes is one screen: name it as the screen is named, and set `x` so that none overlap. Make no \
pages, components or tokens. Code that holds `import(`, `eval(`, `<!--` or `-->` is refused, even inside a string.

- Shapes: `penpot.createBoard()`, `createRectangle()`, `createEllipse()`, `createPath()` (then set `d` to SVG path \
data) and `createText("words")`. Give each a `name`. `width` and `height` are read-only: call `resize(width, height)`. \
`x` and `y` are from the page's corner, also for a child. Round corners with `borderRadius`.
- Paint by assigning whole lists: `shape.fills = [{ fillColor: "#rrggbb", fillOpacity: 1 }]` and `shape.strokes = \
[{ strokeColor: "#rrggbb", strokeWidth: 1, strokeAlignment: "inner" }]`. A new board is white until `fills = []`.
- Put the palette in the library: `const color = penpot.library.local.createColor()`, set its `name` and `color`, and \
paint with `shape.fills = [color.asFill()]`.
- Layout: `const flex = board.addFlexLayout()`, then set `flex.dir` ("row" or "column"), `rowGap`, `columnGap`, \
`topPadding`, `rightPadding`, `bottomPadding`, `leftPadding`, `alignItems` and `justifyContent`. Add children in \
reading order with `board.appendChild(child)`. Only after that, `child.layoutChild.horizontalSizing = "fill"` makes a \
child take the free room. Once a board has its children, `board.verticalSizing = "auto"` makes it hug them. A child \
that fills adds nothing to a board that hugs, and `resize` turns both off.
- Text: `fontSize` and `lineHeight` are strings, such as "16" and "1.5". `align` is "left", "center" or "right". For a \
font, take `const font = penpot.fonts.findAllByName(family).find((one) => one.name === family)` and call \
`font.applyToText(text, font.variants.find((one) => one.fontWeight === "700"))`. Use only the design's own families. A \
text is one line until you call `resize(width, 1)` and then set `growType = "auto-height"`. Penpot measures it later, \
so do not read its size: let a flex layout place it.
- Links: `shape.addInteraction("click", { type: "navigate-to", destination: screenBoard })`, and \
`penpot.currentPage.createFlow("Name", firstBoard)`.
"""
