// The system's theme applies unless the other one has been chosen.

const themeKey = "troupe-theme";
const root = document.documentElement;

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function toggleTheme() {
  const theme = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
  root.dataset.theme = theme === systemTheme() ? "" : theme;
  localStorage.setItem(themeKey, root.dataset.theme);
}

root.dataset.theme = localStorage.getItem(themeKey) ?? "";
