// The shapes of the data that the host sends. An element has the fields of docs/design-format.md, and a few more.

/** @typedef {[number, number]} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Rect */
/** @typedef {Rect & {rotation: number, flip_x: boolean, flip_y: boolean}} Box */
/** @typedef {Box & {id: string, opacity: number, clip: string | null}} Placed */
/** @typedef {{offset: number, color: string}} Stop */
/** @typedef {{type: string, start: Point, end: Point, aspect: number, stops: Stop[]}} Gradient */
/** @typedef {string | Gradient} Paint */
/** @typedef {{color: Paint, width: number, cap: string, join: string, dash: number[]}} Stroke */
/** @typedef {Placed & {type: "image" | "raster", asset: string, crop?: Rect | null, blend?: string}} Picture */

/**
 * `outline` is path data in the shape's own frame, with absolute points only, as is a `clip`.
 * @typedef {Placed & {type: "shape", shape: string, fill: Paint | null, stroke: Stroke | null, radius: number,
 *   path: string | null, fill_rule: string, outline: string}} Shape
 */

/**
 * @typedef {{font: string, size: number, weight: number, italic: boolean, color: string, letter_spacing: number,
 *   underline: boolean, strike: boolean, rise: number}} Style
 */

/**
 * Letters of one style. A glyph is the number of its outline, and its place.
 * @typedef {{color: string, scale: number, glyphs: [number, number, number][], rules: number[][]}} Piece
 */

/**
 * `edges` has, for each code point from `start`, where a caret stands before it and after it.
 * @typedef {{start: number, wrapped: boolean, rtl: boolean, x: number, top: number, bottom: number,
 *   edges: Point[]}} Line
 */

/**
 * @typedef {Placed & {type: "text", runs: (Style & {text: string})[], align: string, line_height: number,
 *   direction: string, stretch: number, wraps: boolean, pieces: Piece[], lines: Line[]}} TextBox
 */

/** @typedef {Picture | Shape | TextBox} Item */
/** @typedef {Record<string, unknown>} Fields */
/** @typedef {[string, Fields]} Call A tool of the tools surface, and its arguments. */

/**
 * `vacant` names the texts that are there only to hold the caret.
 * @typedef {{page: {width: number, height: number, background: string}, order: string[], changed: Item[],
 *   vacant: string[], glyphs: string[], undos: number, redos: number, refusal?: string}} News
 */

/** @typedef {{width: number, height: number, bytes: number}} PictureFile */
/** @typedef {{pictures: Record<string, PictureFile>, files: string[], fonts: string[], news: News}} Opening */

/**
 * An entry of a menu is a command, `-` for a rule, or another menu. An entry of a bar is one of those, or:
 * `+COMMAND` with its label, `!COMMAND` large, `field:NAME`, any of these after `?` to show it only where it applies,
 * `|` for a rule, `~` for a gap, `/` for a new row, `page-size` or `hint`.
 * @typedef {string | Menu} Entry
 */
/** @typedef {{name: string, icon?: string, items: Entry[]}} Menu */
/** @typedef {{name: string, icon?: string, sections: string[]}} Tab */
/** @typedef {{side: string, tabs: Tab[], rail?: boolean, narrow?: boolean, closable?: boolean}} Dock */

/**
 * @typedef {object} Layout
 * @property {string} title
 * @property {string} skin
 * @property {string} theme
 * @property {string} file_dialog
 * @property {Record<string, string>} labels Of commands, and of `field-NAME` and `section-NAME`.
 * @property {Record<string, string>} keys From a chord, in the order ctrl+alt+shift+KEY, to a command.
 * @property {Record<string, {fields: string[], buttons: string[]}>} sections
 * @property {string[]} wide_fields These take both columns of a section.
 * @property {Menu[]} menus
 * @property {Entry[]} context The menu of a right click.
 * @property {Entry[]} title_bar What follows the menus.
 * @property {Entry[][]} bars
 * @property {{name: string, groups: Menu[]}[]} ribbon
 * @property {Entry[]} strip An upright bar at the window's edge.
 * @property {string} strip_side
 * @property {Entry[]} floating A bar over the stage.
 * @property {Entry[]} status
 * @property {Dock[]} docks
 * @property {Tab[]} dialogs
 * @property {boolean} palette Whether a row of colours lies along the bottom.
 * @property {boolean} inserts_at_once Whether a shape's or the text's tool adds one, with no drag.
 * @property {boolean} types_over_text Whether a letter replaces the words of a text that is selected.
 */

export {};
