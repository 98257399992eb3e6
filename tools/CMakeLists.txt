cuvee_room(tools/commands USES sim_report HIDES CLI11::CLI11)
