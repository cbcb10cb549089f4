export const MAX_NAME_LENGTH = 64;

const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

export const isWindowsDevice = (segment: string): boolean => WINDOWS_DEVICE.test(segment);

/** Lower-case letters of any script, digits, and inner `-`, `_` and `.`: safe as one path segment everywhere. */
export function isSafeName(name: string): boolean {
  return (
    name.length <= MAX_NAME_LENGTH &&
    // The first pattern only saves compiling the second, which takes milliseconds.
    (/^[a-z0-9][a-z0-9_.-]*$/.test(name) || /^[\p{Ll}\p{Lo}\p{Nd}][\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Nd}_.-]*$/u.test(name)) &&
    !/\.\.|\.$/.test(name) &&
    !isWindowsDevice(name)
  );
}

/** The narrowest rule that any host has for a name. */
export const isAsciiSlug = (name: string): boolean => isSafeName(name) && /^[a-z0-9][a-z0-9_-]*$/.test(name);

/** An ASCII slug, or the empty string when the text has nothing to make one from. */
export function slugify(text: string): string {
  const slug = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-/, "")
    .slice(0, MAX_NAME_LENGTH)
    .replace(/-$/, "");
  return isWindowsDevice(slug) ? `${slug}-1` : slug;
}
