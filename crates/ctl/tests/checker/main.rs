mod confirming;
mod laws;
mod models;
mod naive;
mod partial;
mod paths;
mod reading;
mod smv;
