// What Penpot's Plugin API takes for a value (frontend/src/app/plugins/parser.cljs and the schemas behind it).
export const isNumber = (value) => Number.isFinite(value);
export const isLength = (value) => isNumber(value) && value >= 0;
export const isShare = (value) => isLength(value) && value <= 1;
export const isFlag = (value) => typeof value === "boolean";
export const isText = (value) => typeof value === "string";
export const isHex = (value) => /^#([0-9a-f]{3}){1,2}$/i.test(value);
export const isDecimal = (value) => /^(?=.)\d*\.?\d*$/.test(value);
export const oneOf = (...allowed) => (value) => allowed.includes(value);

const isId = (value) => /^[0-9a-f-]{36}$/.test(value);
const isCap = oneOf("round", "square", "line-arrow", "triangle-arrow", "square-marker", "circle-marker", "diamond-marker");
const isImage = ({ id, width, height, mtype }) => isId(id) && [width, height].every(Number.isInteger) && isText(mtype);
const FILL = { fillColor: isHex, fillOpacity: isShare, fillColorRefFile: isId, fillColorRefId: isId, fillImage: isImage };
const STROKE = {
  strokeColor: isHex,
  strokeOpacity: isShare,
  strokeColorRefFile: isId,
  strokeColorRefId: isId,
  strokeWidth: isNumber,
  strokeStyle: oneOf("solid", "dotted", "dashed", "mixed"),
  strokeAlignment: oneOf("center", "inner", "outer"),
  strokeCapStart: isCap,
  strokeCapEnd: isCap,
};

// Keys that Penpot does not know are dropped. The result is null if the rest is not valid.
function parsed(entries, checks, paints) {
  if (!Array.isArray(entries)) return null;
  const known = entries.map((entry) => Object.entries(entry).filter(([key, value]) => key in checks && value != null));
  const isValid = (pairs) =>
    pairs.every(([key, value]) => checks[key](value)) && pairs.filter(([key]) => paints.includes(key)).length === 1;
  return known.every(isValid) ? JSON.parse(JSON.stringify(known.map(Object.fromEntries))) : null;
}
export const parseFills = (fills) => parsed(fills, FILL, ["fillColor", "fillImage"]);
export const parseStrokes = (strokes) => parsed(strokes, STROKE, ["strokeColor"]);

export const cleanPath = (name) => name.split("/").map((part) => part.trim()).filter(Boolean).join(" / ");

// Adds accessors, each given as [get, check, set]. One without a check is read-only.
export function withAccessors(object, refuse, accessors) {
  for (const [name, [get, check, set]] of Object.entries(accessors)) {
    const setter = check && ((value) => (check(value) ? set(value) : refuse(name, value)));
    Object.defineProperty(object, name, { get, set: setter });
  }
  return object;
}
