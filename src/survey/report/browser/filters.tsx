import type { PageKind } from "../page-data.js";
import { number } from "./format.js";
import type { Filter } from "./rows.js";

interface Props {
  kinds: readonly PageKind[];
  filter: Filter;
  onChange: (change: Partial<Filter>) => void;
}

export function Filters({ kinds, filter, onChange }: Props) {
  const dialects = [...new Set(kinds.flatMap(({ dialects }) => dialects.map(({ name }) => name)))].sort();
  return (
    <search class="filters">
      <div>
        <label for="search">Search</label>
        <input
          id="search"
          type="search"
          placeholder="A field, a spelling or a value"
          autocomplete="off"
          spellcheck={false}
          value={filter.search}
          onInput={({ currentTarget }) => onChange({ search: currentTarget.value })}
        />
      </div>
      <div>
        <label for="kind">Kind</label>
        <select id="kind" value={filter.kind} onChange={({ currentTarget }) => onChange({ kind: currentTarget.value })}>
          <option value="">All kinds</option>
          {kinds.map(({ kind, total }) => (
            <option value={kind}>
              {kind} ({number(total)})
            </option>
          ))}
        </select>
      </div>
      <div>
        <label for="dialect">Dialect</label>
        <select
          id="dialect"
          value={filter.dialect}
          onChange={({ currentTarget }) => onChange({ dialect: currentTarget.value })}
        >
          <option value="">All dialects</option>
          {dialects.map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      </div>
    </search>
  );
}
