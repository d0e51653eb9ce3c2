// Resolves to true once the page has changed and animated nothing for `quietMs`, or to false at the deadline.
({ quietMs, deadlineMs }) =>
  new Promise((resolve) => {
    const started = performance.now();
    let calmSince = started;
    let calmFrames = 0;
    const stir = () => {
      calmSince = performance.now();
      calmFrames = 0;
    };
    const observer = new MutationObserver(stir);
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    const willEnd = (animation) =>
      animation.playState === "running" && Number.isFinite(animation.effect?.getComputedTiming().endTime);

    const look = () => {
      if (document.fonts.status === "loading" || document.getAnimations().some(willEnd)) stir();
      const now = performance.now();
      // Frames are counted as well, since a busy page lets time pass without doing its queued work.
      const calm = ++calmFrames > 2 && now - calmSince >= quietMs;
      if (calm || now - started > deadlineMs) {
        observer.disconnect();
        resolve(calm);
      } else {
        requestAnimationFrame(look);
      }
    };
    requestAnimationFrame(look);
  });
