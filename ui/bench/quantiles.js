export function report(what, values) {
  const at = (share) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]);
  console.log(JSON.stringify({ what, n: values.length, median: at(0.5), p95: at(0.95), most: at(1) }));
}
