// A strict stand-in for Penpot's RPC API, written from its source from 2.17 to 2.19. Shapes meet Penpot's real schema.
import { randomUUID } from "node:crypto";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import sharp from "sharp";
import { checkShape } from "../build/library.mjs";
import { ROOT, atLeast, boxFields, changeFile } from "./shapes.js";

export class Refusal extends Error {
  constructor(status, type, code, hint) {
    super(hint);
    this.status = status;
    this.body = { type, code, hint };
  }
}
const invalid = (code, hint) => new Refusal(400, "validation", code, hint);
const notFound = () => new Refusal(404, "not-found", "object-not-found", "not found");

export const store = { profiles: {}, sessions: {}, files: {}, tokens: {}, media: {}, fonts: [], assets: {} };
export const release = { version: "2.18.3", flags: "" };
const pending = {};
const thumbnails = {};
const commits = new Set();
const since = (minor) => atLeast(release.version, minor);

const uuid = (value) => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(value);
const text = (value) => typeof value === "string" && value !== "";
const flag = (value) => typeof value === "boolean";
const upload = (value) => value instanceof Blob;
const optional = (check) => (value) => value === undefined || check(value);
const oneOf = (...allowed) => (value) => allowed.includes(value);

function owned(table, id, me) {
  if (table[id]?.owner !== me.id) throw notFound();
  return table[id];
}

function within(id, allowed) {
  if (id !== allowed) throw notFound();
}

function keep(bytes, type) {
  const id = randomUUID();
  store.assets[id] = { bytes: Buffer.from(bytes), type };
  return id;
}

function logIn(profile, reply) {
  const cookie = randomUUID();
  store.sessions[cookie] = profile.id;
  reply.setHeader("Set-Cookie", `auth-token=${cookie}; Path=/; HttpOnly; SameSite=Lax`);
  return { ...profile, password: undefined };
}

function addFile(me, id, name, pages) {
  const data = { pages: pages.map((page) => page.id), pagesIndex: Object.fromEntries(pages.map((p) => [p.id, p])) };
  const place = { owner: me.id, projectId: me.defaultProjectId };
  return (store.files[id] = { id, name, revn: 0, vern: 0, ...place, data });
}

function checked(shape) {
  try {
    checkShape(shape);
  } catch (error) {
    throw new Refusal(500, "server-error", "assertion", String(error.explain ?? error).slice(0, 2000));
  }
}

const events = (work) => async (...given) => {
  const event = (name, data) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
  const progress = event("progress", { "~:section": "~:file" });
  try {
    return { stream: progress + event("end", await work(...given)) };
  } catch (error) {
    return { stream: progress + event("error", { "~:type": "~:validation", "~:hint": error.message }) };
  }
};

async function importArchive({ file, projectId }, me) {
  within(projectId, me.defaultProjectId);
  const members = unzipSync(new Uint8Array(await file.arrayBuffer()));
  const json = (name) => JSON.parse(strFromU8(members[name]));
  const matching = (pattern) => Object.keys(members).filter((name) => new RegExp(`^${pattern}\\.json$`).test(name));
  const ids = json("manifest.json").files.map(({ id, name }) => {
    const fileId = randomUUID();
    const pages = matching(`files/${id}/pages/[^/]+`).map(json).sort((a, b) => a.index - b.index);
    for (const page of pages) {
      const shapes = matching(`files/${id}/pages/${page.id}/[^/]+`).map(json);
      shapes.forEach(checked);
      page.objects = Object.fromEntries(shapes.map((shape) => [shape.id, shape]));
    }
    for (const record of matching(`files/${id}/media/[^/]+`).map(json)) {
      const { size, contentType } = json(`objects/${record.mediaId}.json`);
      const bytes = members[`objects/${record.mediaId}.${contentType.split("/")[1].replace("jpeg", "jpg")}`];
      if (bytes.length !== size) throw new Error("found corrupted storage object: size does not match");
      store.media[record.id] = { ...record, fileId, mediaId: keep(bytes, contentType) };
    }
    return `~u${addFile(me, fileId, name, pages).id}`;
  });
  return since(19) ? { "~:file-ids": ids } : ids;
}

function exportArchive({ fileId }, me, reply) {
  const { id, name, data } = owned(store.files, fileId, me);
  const members = {};
  const put = (path, value) => (members[`${path}.json`] = strToU8(JSON.stringify(value)));
  put("manifest", { type: "penpot/export-files", version: 1, generatedBy: "fake", files: [{ id, name, features: [] }] });
  put(`files/${id}`, { id, name });
  data.pages.forEach((pageId, index) => {
    const { objects, ...page } = data.pagesIndex[pageId];
    put(`files/${id}/pages/${pageId}`, { ...page, index });
    for (const shape of Object.values(objects)) put(`files/${id}/pages/${pageId}/${shape.id}`, shape);
  });
  for (const color of Object.values(data.colors ?? {})) put(`files/${id}/colors/${color.id}`, color);
  const stored = JSON.stringify(data);
  for (const record of Object.values(store.media).filter((record) => stored.includes(record.id))) {
    const { bytes, type } = store.assets[record.mediaId];
    put(`files/${id}/media/${record.id}`, record);
    put(`objects/${record.mediaId}`, { id: record.mediaId, size: bytes.length, contentType: type });
    members[`objects/${record.mediaId}.${type.split("/")[1].replace("jpeg", "jpg")}`] = bytes;
  }
  return { "~#uri": `http://${reply.req.headers.host}/assets/by-id/${keep(zipSync(members), "application/zip")}` };
}

export const PUBLIC = ["prepare-register-profile", "register-profile", "login-with-password", "get-profile"];

// Each method: a check for every parameter that it takes, and what it does.
export const methods = {
  "prepare-register-profile": [
    { fullname: text, email: (value) => /^[^@\s]+@[^@\s]+\.\w+$/.test(value), password: (value) => value?.length >= 8 },
    (given) => {
      if (Object.values(store.profiles).some(({ email }) => email === given.email)) {
        throw invalid("email-already-exists");
      }
      const token = randomUUID();
      pending[token] = given;
      return { token };
    },
  ],
  "register-profile": [
    { token: (value) => value in pending },
    ({ token }, _, reply) => {
      const ids = { id: randomUUID(), defaultTeamId: randomUUID(), defaultProjectId: randomUUID() };
      return logIn((store.profiles[ids.id] = { ...ids, ...pending[token], props: {} }), reply);
    },
  ],
  "login-with-password": [
    { email: text, password: text },
    ({ email, password }, _, reply) => {
      const profile = Object.values(store.profiles).find((one) => one.email === email && one.password === password);
      if (!profile) throw invalid("wrong-credentials");
      return logIn(profile, reply);
    },
  ],
  "get-profile": [{}, (_, me) => (me ? { ...me, password: undefined } : { id: ROOT, fullname: "Anonymous User" })],
  "update-profile-props": [
    { props: (value) => typeof value === "object" && optional(oneOf("svg", "wasm"))(value.renderer) },
    ({ props }, me) => Object.assign(me.props, props),
  ],
  "delete-profile": [
    {},
    (_, me) => {
      delete store.profiles[me.id];
      store.fonts = store.fonts.filter(({ teamId }) => teamId !== me.defaultTeamId);
      for (const table of [store.files, store.tokens]) {
        for (const row of Object.values(table)) if (row.owner === me.id) delete table[row.id];
      }
    },
  ],
  "create-access-token": [
    { name: text, type: optional(text), expiration: optional(text) },
    ({ name, type, expiration }, me) => {
      for (const row of Object.values(store.tokens)) {
        if (row.owner === me.id && row.type === "mcp" && type === "mcp") delete store.tokens[row.id];
      }
      const id = randomUUID();
      const expiresAt = expiration && new Date(Date.now() + 1000 * parseInt(expiration)).toISOString();
      return (store.tokens[id] = { id, name, type, expiresAt, owner: me.id, token: `token.${randomUUID()}` });
    },
  ],
  "get-access-tokens": [
    {},
    (_, me) =>
      Object.values(store.tokens)
        .filter((row) => row.owner === me.id)
        .map((row) => (row.type === "mcp" ? row : { ...row, token: undefined })),
  ],
  "delete-access-token": [{ id: uuid }, ({ id }, me) => void (owned(store.tokens, id, me), delete store.tokens[id])],
  "get-project": [{ id: uuid }, ({ id }, me) => (within(id, me.defaultProjectId), { id, teamId: me.defaultTeamId })],
  "create-file": [
    { projectId: uuid, name: text, id: optional((value) => uuid(value) && !since(19)) },
    ({ projectId, name, id }, me) => {
      within(projectId, me.defaultProjectId);
      const root = { id: ROOT, name: "Root Frame", type: "frame", parentId: ROOT, frameId: ROOT, shapes: [] };
      const objects = { [ROOT]: { ...root, ...boxFields(0, 0, 0.01, 0.01) } };
      return addFile(me, id ?? randomUUID(), name, [{ id: randomUUID(), name: "Page 1", objects }]);
    },
  ],
  "get-file": [{ id: uuid }, ({ id }, me) => owned(store.files, id, me)],
  "delete-file": [{ id: uuid }, ({ id }, me) => void (owned(store.files, id, me), delete store.files[id])],
  "update-file": [
    {
      id: uuid,
      sessionId: uuid,
      commitId: optional(uuid),
      revn: Number.isInteger,
      vern: Number.isInteger,
      changes: Array.isArray,
    },
    ({ id, commitId, revn, vern, changes }, me) => {
      const file = owned(store.files, id, me);
      if (since(19) && commits.has(commitId)) return { revn: file.revn, lagged: [] };
      if (vern !== file.vern) throw new Refusal(409, "validation", "vern-conflict");
      if (revn > file.revn) throw invalid("revn-conflict");
      const data = structuredClone(file.data);
      for (const change of changes) changeFile(data, change);
      const changed = new Set(changes.map(({ pageId, id }) => data.pagesIndex[pageId]?.objects[id]));
      for (const shape of changed) if (shape) checked(shape);
      file.data = data;
      if (commitId) commits.add(commitId);
      return { revn: file.revn++, lagged: [] };
    },
  ],
  "upload-file-media-object": [
    { fileId: uuid, isLocal: oneOf("true", "false"), name: text, content: upload },
    async ({ fileId, name, content }, me) => {
      owned(store.files, fileId, me);
      const bytes = Buffer.from(await content.arrayBuffer());
      const { width, height, format } = await sharp(bytes).metadata();
      if (content.type !== `image/${format}`) throw invalid("media-type-mismatch");
      const id = randomUUID();
      const mediaId = keep(bytes, content.type);
      return (store.media[id] = { id, fileId, mediaId, name, width, height, mtype: content.type });
    },
  ],
  "get-file-object-thumbnails": [
    { fileId: uuid },
    ({ fileId }, me) => (owned(store.files, fileId, me), thumbnails[fileId] ?? {}),
  ],
  "create-file-object-thumbnail": [
    { fileId: uuid, objectId: text, media: upload },
    async ({ fileId, objectId, media }) => {
      (thumbnails[fileId] ??= {})[objectId] = keep(await media.arrayBuffer(), media.type);
    },
  ],
  "delete-file-object-thumbnail": [
    { fileId: uuid, objectId: text },
    ({ fileId, objectId }, me) => void (owned(store.files, fileId, me), delete thumbnails[fileId]?.[objectId]),
  ],
  "create-upload-session": [{ totalChunks: oneOf(1) }, () => ({ sessionId: randomUUID() })],
  "upload-chunk": [
    { sessionId: uuid, index: oneOf("0"), content: upload },
    ({ sessionId, index, content }) => ((pending[sessionId] = content), { sessionId, index }),
  ],
  "create-font-variant": [
    {
      teamId: uuid,
      fontId: uuid,
      fontFamily: (value) => /^[\p{L}\d _.-]+$/u.test(value),
      fontWeight: oneOf(100, 200, 300, 400, 500, 600, 700, 800, 900, 950),
      fontStyle: oneOf("normal", "italic"),
      uploads: (value) =>
        Object.entries(value).every(([type, id]) => /^font\/(ttf|otf|woff2?)$/.test(type) && pending[id]?.size < 30 << 20),
    },
    async ({ uploads, ...variant }, me) => {
      within(variant.teamId, me.defaultTeamId);
      if (store.fonts.some(({ fontId, teamId }) => fontId === variant.fontId && teamId !== variant.teamId)) {
        throw new Refusal(404, "not-found", "object-not-found", "font does not belong to this team");
      }
      const woff1FileId = keep(await pending[uploads["font/woff"]].arrayBuffer(), "font/woff");
      for (const id of Object.values(uploads)) delete pending[id];
      store.fonts.push({ id: randomUUID(), ...variant, woff1FileId });
      return store.fonts.at(-1);
    },
  ],
  "delete-font": [
    { teamId: uuid, id: uuid },
    ({ teamId, id }, me) => {
      within(teamId, me.defaultTeamId);
      if (!store.fonts.some(({ fontId }) => fontId === id)) throw notFound();
      store.fonts = store.fonts.filter(({ fontId }) => fontId !== id);
    },
  ],
  "get-font-variants": [
    { teamId: optional(uuid), fileId: optional(uuid) },
    ({ teamId, fileId }, me) => {
      if (fileId) owned(store.files, fileId, me);
      else within(teamId, me.defaultTeamId);
      return store.fonts.filter((font) => font.teamId === me.defaultTeamId);
    },
  ],
  // `version` must be the number 1 or 3, which a multipart field never is.
  "import-binfile": [{ name: text, projectId: uuid, version: optional(oneOf(1, 3)), file: upload }, events(importArchive)],
  "export-binfile": [{ fileId: uuid, includeLibraries: flag, embedAssets: flag }, events(exportArchive)],
};

export function validate(checks, given) {
  for (const name of new Set([...Object.keys(checks), ...Object.keys(given)])) {
    if (!checks[name]?.(given[name])) throw invalid("params-validation", `the parameter ${name} is wrong or unknown`);
  }
}
