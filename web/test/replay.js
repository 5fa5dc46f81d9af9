/** What the package answers to `calls`, in the form of `expected.py`. It runs in Node and in a page. */
export async function replay(LabelIndex, items, options, calls) {
  const menu = await LabelIndex.create(items, options);
  await menu.ready;
  const marked = (hit) => ({ ...hit, spans: hit.spans.map((span) => hit.label.slice(...span)) });
  const outcomes = await Promise.all(
    calls.map(([method, positional, named]) =>
      menu[method](...positional, named).then(
        (hits) => hits?.map(marked) ?? null,
        ({ name, message }) => ({ name, message }),
      ),
    ),
  );
  await menu.close();
  return outcomes;
}
