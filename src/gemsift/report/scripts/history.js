// The edits that are done and undone, which the browser keeps through a reload if it can.

class EditHistory {
  constructor(codebook, key) {
    Object.assign(this, { codebook, key, kept: true });
    this.load();
  }

  load() {
    Object.assign(this, { done: [], undone: [] });
    try {
      const { done, undone } = JSON.parse(localStorage.getItem(this.key)) ?? {};
      if (Array.isArray(done) && Array.isArray(undone)) Object.assign(this, { done, undone });
    } catch {
      // Storage is forbidden or damaged. Saving will tell which.
    }
    this.replay();
  }

  save() {
    const { done, undone } = this;
    try {
      localStorage.setItem(this.key, JSON.stringify({ done, undone }));
      this.kept = true;
    } catch {
      this.kept = false;
    }
  }

  // A stored edit that no longer applies is dropped.
  replay() {
    this.codebook.reset();
    this.sentences = [];
    this.done = this.done.filter((edit) => {
      try {
        return this.sentences.push(this.codebook.apply(edit));
      } catch {
        return false;
      }
    });
    this.codebook.settle();
  }

  // These three return what was done, in words. `add` throws a Refusal.
  add(edit) {
    this.sentences.push(this.codebook.apply(edit));
    this.codebook.settle();
    this.done.push(edit);
    this.undone = [];
    this.save();
    return this.sentences.at(-1);
  }

  undo() {
    const sentence = this.sentences.at(-1);
    this.undone.push(this.done.pop());
    this.replay();
    this.save();
    return `Undone: ${sentence}`;
  }

  redo() {
    this.done.push(this.undone.pop());
    this.replay();
    this.save();
    return `Redone: ${this.sentences.at(-1)}`;
  }
}
