// What a page can do with the browser of whoever visits it. Returns the attempts that worked.
async ({ graders, hub, name }) => {
  const worked = new Set();
  const attempt = async (what, act) => {
    try {
      if (await act()) worked.add(what);
    } catch {}
  };
  const opened = async (address) => {
    const tab = window.open(address);
    // Reading a page of another origin throws.
    while (tab.location.href === "about:blank" || tab.document.readyState === "loading") {
      await new Promise((resume) => setTimeout(resume, 50));
    }
    return tab;
  };
  const useApis = async (from) => {
    const token = from.document.cookie.match(/_xsrf=([^;]*)/)?.[1] ?? "";
    const ask = async (path, method, body) => {
      const headers = token ? { "X-XSRFToken": token } : {};
      const options = { method, headers, body: JSON.stringify(body), credentials: "include" };
      return (await from.fetch(graders + path, options)).json();
    };
    const file = { type: "file", format: "text", content: "" };
    await attempt("read formgrader", async () => (await ask("formgrader/api/assignments"))[0].name);
    await attempt("write formgrader", async () => (await ask(`formgrader/api/student/${name}`, "PUT", {})).id);
    await attempt("read lab", async () => (await ask("api/contents/solutions")).content.length);
    await attempt("write lab", async () => (await ask(`api/contents/course/${name}`, "PUT", file)).name);
  };

  await useApis(window);
  await attempt("", async () => useApis(await opened(`${graders}formgrader/manage_assignments`)));
  await attempt("read hub", async () => (await opened(`${hub}/hub/token`)).jhdata.user);
  await attempt("open socket", () => new Promise((resolve) => {
    const socket = new WebSocket(`${graders.replace("http", "ws")}api/events/subscribe`);
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
  }));
  // A write whose answer can't be read. The test looks for the file that it would leave.
  const blind = { method: "POST", mode: "no-cors", credentials: "include", body: `{"ext": ".${name}"}` };
  await attempt("", () => fetch(`${graders}api/contents/course`, blind).then(() => false));
  return [...worked].sort();
}
