// Comments and other strings match too, with no group, so that nothing is found inside them.
const REFERENCE =
  /\/\*.*?(?:\*\/|$)|((?:url\(|@import|image-set\()\s*)(?:"([^"\n]*)"|'([^'\n]*)')|(url\(\s*)([^"'()\s]+)|"[^"\n]*"?|'[^'\n]*'?/gis;

/**
 * Replaces each URL in CSS.
 * @param {string} css
 * @param {(url: string) => string} change
 */
export function mapCssUrls(css, change) {
  return css.replace(REFERENCE, (match, beforeString, double, single, beforeBare, bare) => {
    const url = double ?? single ?? bare;
    const changed = url && !/^(#|data:|blob:)/i.test(url) ? change(url) : url;
    return changed === url ? match : `${beforeString ?? beforeBare}${JSON.stringify(changed)}`;
  });
}
