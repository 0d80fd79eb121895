// The virtual vehicle of vda-5050-lib, as acme/agv1. Usage: node vehicle.js PORT NODE X Y MAP_ID
const { AgvController, VirtualAgvAdapter } = require("vda-5050-lib");

const [port, lastNodeId, x, y, mapId] = process.argv.slice(2);
new AgvController(
  { manufacturer: "acme", serialNumber: "agv1" },
  {
    interfaceName: "uagv",
    vdaVersion: "2.0.0",
    transport: { brokerUrl: `mqtt://127.0.0.1:${port}` },
  },
  { agvAdapterType: VirtualAgvAdapter, publishStateInterval: 200 },
  {
    initialPosition: { lastNodeId, x: Number(x), y: Number(y), theta: 0, mapId },
    vehicleSpeed: 10,
    tickRate: 100,
  },
).start();
