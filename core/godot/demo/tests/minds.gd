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


func test_paths_know_csg_and_grid_maps_that_nobody_has_been_near() -> void:
	var mind := GardarikiMind.new()
	player.add_child(mind)
	var deck := CSGBox3D.new()
	deck.size = Vector3(20, 1, 20)
	deck.position = Vector3(40, -0.5, 0)
	deck.use_collision = true
	add_child(deck)
	var map := GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_shapes(0, [box(2, 2, 2), Transform3D()])
	for x in range(-3, 3):
		map.set_cell_item(Vector3i(x, 0, -10), 0)
	add_child(map)
	await ticks(3, stand)
	check("the deck", mind.reaches(Vector3.ZERO, Vector3(45, 0, 0)))
	var path := mind.find_path(Vector3(0, 0, -16), Vector3(0, 0, -22))
	check(str(path), path.length > 13)


func test_a_mind_outlasts_those_who_leave_and_come_back() -> void:
	var mind := mind_behind_a_wall()
	var others: Array[GardarikiCharacter] = [GardarikiCharacter.new(), GardarikiCharacter.new()]
	for index in 2:
		others[index].position = Vector3(6 + 14 * index, 0, 8)
		add_child(others[index])
	await ticks(3, stand)
	mind.flee_on_sight(others[1])
	others[1].free()
	mind.follow(others[0])
	await ticks(3, func() -> void: pass)
	for node: Node3D in [player, others[0]]:
		remove_child(node)
		add_child(node)
		await ticks(3, func() -> void: pass)
	await ticks(180, func() -> void: pass)
	near("the distance left", player.position.distance_to(others[0].position), 2, 0.7)
