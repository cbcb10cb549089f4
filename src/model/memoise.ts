/** Remembers each answer for as long as the returned function lives, which is never longer than one run. */
export function memoise<Args extends unknown[], Answer>(
  compute: (...args: Args) => Answer,
  keyOf: (...args: Args) => unknown = (...[first]) => first,
) {
  const answers = new Map<unknown, Answer>();
  return (...args: Args): Answer => {
    const key = keyOf(...args);
    if (!answers.has(key)) answers.set(key, compute(...args));
    return answers.get(key) as Answer;
  };
}
