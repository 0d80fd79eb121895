// Checks a JSON list of orders against vda-5050-lib's schema of version 2.0, and prints the faults.
const { validateOrder } = require("vda-5050-lib/common/vda-5050-validators-2.0");

const orders = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(orders.flatMap((order) => (validateOrder(order) ? [] : validateOrder.errors))));
