"""One file's bytes in, its title, headings and paragraphs out. Each format has a module of its own."""
