// See docs/learning.md. Records in a list keep the core's spelling.

export interface Rating {
  updatedCount: number;
  avgValence?: number;
  coactivationEdges?: number;
}

export interface GraphArguments {
  seeds: readonly string[];
  depth?: number | undefined;
  minWeight?: number | undefined;
  limit?: number | undefined;
}

export interface Graph {
  nodes: { concept: string; degree: number }[];
  edges: {
    source: string;
    target: string;
    weight: number;
    valence: number;
    count: number;
    updated_at: string;
  }[];
  truncated: boolean;
  minWeightApplied: number;
}

/** A memory's own ratings, or those that it shared `with` an earlier memory. */
export interface Feedback {
  valence: number;
  count: number;
  rated_at: string;
  with?: string;
}
