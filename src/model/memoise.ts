/** Remembers each answer for as long as the returned function lives, which is never longer than one run. */
export function memoise<Key, Answer>(compute: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new Map<Key, Answer>();
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key));
    return answers.get(key) as Answer;
  };
}

export const once = <Answer>(compute: () => Answer): (() => Answer) => memoise<void, Answer>(compute);
