extends "res://tests/level.gd"


func mind_behind_a_wall() -> GardarikiMind:
	add(StaticBody3D.new(), box(8, 4, 1), Vector3(0, 2, -4))
	var mind := GardarikiMind.new()
	player.add_child(mind)
	return mind


func test_paths_go_round_a_wall() -> void:
	var mind := mind_behind_a_wall()
	await ticks(3, stand)
	var path := mind.find_path(Vector3.ZERO, Vector3(0, 0, -8))
	check(str(path), path.length > 11 and path.corners.size() > 2 and path.ways[1] == "Walk")
	check("the wall's top", not mind.reaches(Vector3.ZERO, Vector3(0, 4, -4)))
	check("the nearest place", mind.get_nearest_place(Vector3(0, 0, -3.8), 2).z > -3.3)
	check("a random place", mind.get_random_place(Vector3.ZERO, 2, 1).length() <= 2.01)


func test_a_mind_walks_its_character_there() -> void:
	var mind := mind_behind_a_wall()
	var heard := []
	mind.arrived.connect(func() -> void: heard.append("arrived"))
	await ticks(3, stand)
	mind.go_to(Vector3(0, 0, -8))
	await ticks(30, func() -> void: pass)
	check("on its way", mind.get_activity() == "Travelling" and mind.get_way_ahead().corners.size() > 1)
	await ticks(240, func() -> void: pass)
	near("the distance left", player.position.distance_to(Vector3(0, 0, -8)), 0, 0.4)
	check(str(heard), heard == ["arrived"] and mind.get_activity() == "Arrived")
