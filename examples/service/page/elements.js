export const $ = (id) => document.getElementById(id);

// Text from a document only ever goes into text nodes. A child that is false or empty is left out.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}
