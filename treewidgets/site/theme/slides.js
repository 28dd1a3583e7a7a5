// A lecture page's script: slide mode, which shows one section at a time, and the contents sidebar.
// The URL fragment stores the current slide, as in "#slide-3".
{
  const SLIDE_STEP_BY_KEY = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
  const sections = [...document.querySelectorAll("main > section")];
  const getElement = (id) => document.getElementById(id);
  // Null outside slide mode.
  let slideIndex = null;

  const showSlide = (index) => {
    slideIndex = Math.max(0, Math.min(sections.length - 1, index));
    document.documentElement.classList.add("slides");
    for (const section of sections) {
      section.classList.toggle("current", section === sections[slideIndex]);
    }
    getElement("slide-number").value = `${slideIndex + 1} / ${sections.length}`;
    history.replaceState(null, "", `#slide-${slideIndex + 1}`);
    scrollTo(0, 0);
  };

  const exitSlideMode = () => {
    document.documentElement.classList.remove("slides");
    history.replaceState(null, "", location.href.split("#")[0]);
    sections[slideIndex].scrollIntoView();
    slideIndex = null;
  };

  // Show the slide that the fragment names or, in slide mode, the one that contains its target.
  const handleHashChange = () => {
    const slideMatch = /^#slide-(\d+)$/.exec(location.hash);
    const target = document.querySelector(":target");
    if (slideMatch) showSlide(slideMatch[1] - 1);
    else if (slideIndex !== null && target) {
      showSlide(sections.findIndex((section) => section.contains(target)));
    }
  };

  const handleKeyDown = (event) => {
    if (slideIndex === null || event.defaultPrevented) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    // A focused widget or table handles the arrow keys itself. Page Up and Page Down, which a
    // presentation remote sends, always work.
    if (event.key.startsWith("Arrow") && event.target.closest(".widget, .wide")) return;
    if (event.key === "Escape") exitSlideMode();
    else if (event.key in SLIDE_STEP_BY_KEY) {
      event.preventDefault();
      const step = SLIDE_STEP_BY_KEY[event.key];
      const { scrollTop, scrollHeight, clientHeight } = document.documentElement;
      const remainingScroll = step > 0 ? scrollHeight - clientHeight - scrollTop : scrollTop;
      // Page Up and Page Down scroll through a long section before they leave it.
      if (event.key.startsWith("Page") && remainingScroll > 1) {
        scrollBy(0, 0.8 * step * clientHeight);
      } else showSlide(slideIndex + step);
    }
  };

  const isInView = (section) => section.getBoundingClientRect().bottom > innerHeight / 4;
  getElement("start-slides").hidden = false;
  getElement("start-slides").onclick = () => showSlide(scrollY ? sections.findIndex(isInView) : 0);
  getElement("previous-slide").onclick = () => showSlide(slideIndex - 1);
  getElement("next-slide").onclick = () => showSlide(slideIndex + 1);
  getElement("stop-slides").onclick = exitSlideMode;
  addEventListener("keydown", handleKeyDown);
  addEventListener("hashchange", handleHashChange);
  handleHashChange();

  // Expand the table of contents when site.css shows it as a sidebar.
  const sidebarQuery = matchMedia("(min-width: 1200px)");
  sidebarQuery.onchange = () => {
    document.querySelector(".contents details").open = sidebarQuery.matches;
  };
  sidebarQuery.onchange();
}
