import { images, page } from "./parts.js";

const ADDRESS = "location.pathname + location.search + location.hash";
const clicks = (href, more = "") => page(`<a href="${href}" ${more}>go</a>`, '$("a").click();');
const arrival = page('<img src="/a.png">', `return [${ADDRESS}, $("img").naturalWidth];`);

export const navigationCases = [
  {
    name: "the entry sees the address that a plain server gives it",
    files: {
      "index.html": page(
        '<a href="about?x">go</a>',
        `const link = $("a");
         const baseOfRouters = $("base")?.getAttribute("href") ?? "/";
         const rest = [link.href, document.baseURI].map((url) => url.replace(location.origin, ""));
         return [${ADDRESS}, link.pathname, baseOfRouters, ...rest];`,
      ),
    },
    result: ["/", "/about", "/", "/about?x", "/"],
  },
  {
    name: "links lead to other pages and folders",
    files: {
      "index.html": clicks("one.html"),
      "one.html": clicks("/docs/deep/"),
      "docs/deep/index.html": clicks("../../../two.html", 'target="_top"'),
      "two.html": clicks("docs?a=1#b", 'onclick="event.stopPropagation()"'),
      "docs/index.html": arrival,
      ...images("a"),
    },
    result: ["/docs/?a=1#b", 1],
  },
  {
    name: "code and refresh tags lead to other pages",
    files: {
      "index.html": page("", 'location.href = "docs/one.html";'),
      "docs/one.html": '<script>location.replace("/two.html")</script>',
      "two.html": '<meta http-equiv="refresh" content="0; url=/docs/end.html?a=1">',
      "docs/end.html": arrival,
      ...images("a"),
    },
    result: ["/docs/end.html?a=1", 1],
  },
  {
    name: "the back button returns to the page before",
    files: {
      "index.html": page(
        '<a href="a.html">go</a>',
        `onpageshow = () => done(${ADDRESS});
         if (location.search) return onpageshow();
         history.replaceState(null, "", "?left");
         $("a").click();`,
      ),
      "a.html": page("", "history.back();"),
    },
    result: "/?left",
    needsSite: true,
  },
  {
    name: "setting location.search loads the page again with that query",
    files: {
      "index.html": page("", `if (location.search) return ${ADDRESS}; location.search = "a=1";`),
    },
    result: "/?a=1",
  },
  {
    name: "a link to a section scrolls there, and stays in the document",
    files: {
      "index.html": page(
        '<a href="#far">go</a><div style="height: 3000px"></div><p id="far">far',
        `$("a").click();
         await until(() => scrollY > 1000);
         return [${ADDRESS}, $(":target").id];`,
      ),
    },
    result: ["/#far", "far"],
  },
  {
    name: "a hash router follows links, assignments and the back button",
    files: {
      "index.html": page(
        '<a href="#/one">go</a>',
        `const seen = [];
         const steps = [() => $("a").click(), () => (location.hash = "/two"), () => history.back()];
         for (const step of steps) {
           await Promise.all([when(window, "hashchange"), step()]);
           seen.push(location.hash);
         }
         return seen;`,
      ),
    },
    result: ["#/one", "#/two", "#/one"],
  },
  {
    name: "a hash router that assigns to location.href keeps its state",
    files: {
      "index.html": page(
        '<script src="app.js"></script>',
        `if (location.hash) return "loaded again";
         await Promise.all([when(window, "hashchange"), go("one")]);
         return location.hash;`,
      ),
      "app.js": "function go(name) { window.location.href = `#/${name}`; }",
    },
    result: "#/one",
  },
  {
    name: "a history router sees its own paths, and files still load",
    files: {
      "index.html": page(
        '<a href="/users/3?tab=a">go</a><a id="top" href="#top">top</a>',
        `const seen = [];
         const note = () => seen.push(${ADDRESS});
         $("a").onclick = (event) => {
           event.preventDefault();
           history.pushState({}, "", event.target.href);
         };
         $("a").click();
         note();
         history.pushState({}, "", "4");
         note();
         seen.push(await (await fetch("list.txt")).text());
         await Object.assign(new Image(), { src: "/a.png" }).decode();
         await Promise.all([when(window, "popstate"), history.back()]);
         note();
         await Promise.all([when(window, "hashchange"), $("#top").click()]);
         note();
         return seen;`,
      ),
      "users/list.txt": "list",
      ...images("a"),
    },
    result: ["/users/3?tab=a", "/users/4", "list", "/users/3?tab=a", "/users/3?tab=a#top"],
  },
  {
    name: "a page may reload itself more often than it may try to leave",
    files: {
      "index.html": page(
        "",
        `const round = Number(location.hash.slice(1));
         if (round === 4) return ${ADDRESS};
         history.replaceState(null, "", "?again#" + (round + 1));
         location.reload();`,
      ),
    },
    result: "/?again#4",
  },
];
