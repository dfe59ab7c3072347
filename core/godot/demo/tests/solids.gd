extends "res://tests/level.gd"
## What is solid for Godot is solid for us, and nothing else.

const AHEAD := Vector3(0, 0, -5)


## Our ray and the engine's must both find this height under a point.
func both(what: String, x: float, z: float, wanted: float) -> void:
	var ray := PhysicsRayQueryParameters3D.create(Vector3(x, 50, z), Vector3(x, -50, z))
	near(what, top_at(x, z), wanted)
	near("Godot's " + what, get_world_3d().direct_space_state.intersect_ray(ray).position.y, wanted, 0.05)


func crowd() -> void:
	var shape := box(1, 1, 1)
	for index in 400:
		add(StaticBody3D.new(), shape, Vector3(9 + index % 20 * 2, 0.5, floori(index / 20.0) * 2))


func grid() -> GridMap:
	var map := GridMap.new()
	map.mesh_library = MeshLibrary.new()
	for item in 3:
		map.mesh_library.create_item(item)
	map.mesh_library.set_item_mesh(0, BoxMesh.new())
	map.mesh_library.set_item_shapes(1, [box(2, 2, 2), Transform3D()])
	map.mesh_library.set_item_shapes(2, [BoxMesh.new().create_trimesh_shape(), Transform3D()])
	map.position.x = -1
	add_child(map)
	return map


func test_a_floor_of_200_metres() -> Array:
	ground.free()
	add(StaticBody3D.new(), box(200, 0.1, 200), Vector3(0, -0.05, 0))
	player.position = Vector3(95, 0.5, 99)
	var place := await slide(60, AHEAD)
	both("its corner", -99.9, 99.9, 0)
	return [place, int(player.is_on_floor())]


func test_thin_flat_and_very_round_shapes() -> void:
	var flat := ConvexPolygonShape3D.new()
	flat.points = [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(1, 0, 1), Vector3(-1, 0, 1)]
	var shapes := [box(2, 0.001, 2), flat, SphereMesh.new().create_convex_shape(false)]
	for index in 3:
		add(StaticBody3D.new(), shapes[index], Vector3(3 * index + 3, 2, 0))
		near(shapes[index].get_class(), top_at(3 * index + 3, 0), [2, 2, 2.5][index])


func test_shape_owners_and_polygons() -> void:
	var body := StaticBody3D.new()
	body.shape_owner_add_shape(body.create_shape_owner(body), box(2, 2, 2))
	body.position = Vector3(5, 1, 0)
	var polygon := CollisionPolygon3D.new()
	polygon.polygon = [Vector2(3, 0), Vector2(7, 0), Vector2(7, 2), Vector2(5, 0.5), Vector2(3, 2)]
	body.add_child(polygon)
	add_child(body)
	await ticks(2, stand)
	both("a shape owner", 5, 0, 2)
	both("a polygon's notch", 10, 0, 1.5)


func test_a_height_map_has_holes_and_may_be_edited() -> void:
	var hills := HeightMapShape3D.new()
	hills.map_width = 3
	hills.map_depth = 3
	hills.map_data = [NAN, 0, 0, 0, 0, 1, 0, 1, 1]
	add(StaticBody3D.new(), hills, Vector3(9, 2, 0)).scale = Vector3.ONE * 2
	await ticks(2, stand)
	near("a hole", top_at(7.2, -1.8), 0)
	both("a hill", 10.8, 1.7, 4)
	hills.map_data = [0, 0, 0, 0, 0, 2, 0, 2, 2]
	await ticks(2, stand)
	both("a higher hill", 10.8, 1.7, 6)


func test_csg_is_solid_by_its_collision_alone() -> void:
	var block := CSGBox3D.new()
	block.position = Vector3(5, 2, 0)
	add_child(block)
	await ticks(2, stand)
	both("without collision", 5, 0.1, 0)
	block.use_collision = true
	block.hide()
	await ticks(2, stand)
	both("hidden", 5, 0.1, 2.5)
	block.show()
	block.size.y = 3
	await ticks(3, stand)
	both("resized", 5, 0.1, 3.5)
	block.collision_layer = 2
	world.collision_mask = 1
	await ticks(2, stand)
	near("outside the world's mask", top_at(5, 0.1), 0)
	world.collision_mask = 3
	near("inside it", top_at(5, 0.1), 3.5)
	block.use_collision = false
	await ticks(2, stand)
	both("switched off", 5, 0.1, 0)


func test_a_csg_floor_is_there_for_one_who_joins_before_it_is_built() -> void:
	ground.free()
	var block := CSGBox3D.new()
	block.size = Vector3(20, 1, 20)
	block.position.y = -0.5
	block.use_collision = true
	add_child(block)
	player.look(90, 0)
	await ticks(30, forward)
	near("the feet", player.position.y, 0)
	check("the floor", player.get_floor_node() == block)


func test_a_grid_map_is_its_shapes_and_may_be_dug_out() -> Array:
	var map := grid()
	map.set_cell_item(Vector3i(0, 0, -1), 0)
	map.set_cell_item(Vector3i(0, 0, -2), 1)
	map.set_cell_item(Vector3i(0, 0, -3), 2)
	var places := []
	for cell in [-2, -3, -1]:
		places.append(await slide(35, AHEAD))
		map.set_cell_item(Vector3i(0, 0, cell), -1)
	return places


func test_a_body_of_the_servers_comes_grows_and_goes() -> Array:
	var shape := PhysicsServer3D.box_shape_create()
	PhysicsServer3D.shape_set_data(shape, Vector3(0.5, 2, 0.5))
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(body, shape, Transform3D(Basis(), Vector3(2, 2, -2)))
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	await slide(3)
	PhysicsServer3D.shape_set_data(shape, Vector3(5, 2, 0.5))
	var stopped := await slide(30, AHEAD)
	PhysicsServer3D.free_rid(body)
	PhysicsServer3D.free_rid(shape)
	await slide(1)
	return [stopped, await slide(20, AHEAD)]


func test_what_is_only_drawn_or_is_elsewhere_is_not_solid() -> Array:
	var picture := MeshInstance3D.new()
	picture.mesh = BoxMesh.new()
	picture.position = Vector3(0, 0.5, -1)
	add_child(picture)
	var other_world := SubViewport.new()
	other_world.own_world_3d = true
	add_child(other_world)
	add(StaticBody3D.new(), box(3, 3, 1), Vector3(0, 1, -2)).reparent(other_world)
	add(StaticBody3D.new(), box(3, 3, 1), Vector3(0, 1, -3)).process_mode = Node.PROCESS_MODE_DISABLED
	return [await slide(50, AHEAD)]


func test_changes_among_many_bodies_count_from_the_next_tick() -> Array:
	crowd()
	var door := add(StaticBody3D.new(), box(2, 3, 0.2), Vector3(0, 1.5, -1))
	var far := add(StaticBody3D.new(), box(0.2, 3, 0.2), Vector3(-20, 1.5, 0))
	var places := [await slide(15, AHEAD)]
	door.get_child(0).set_deferred("disabled", true)
	places.append(await slide(5, AHEAD))
	far.position = Vector3(2, 1.5, -2)
	far.get_child(0).shape.size.x = 9
	places.append(await slide(15, AHEAD))
	far.collision_layer = 0
	places.append(await slide(5, AHEAD))
	return places


func test_a_still_body_among_many_becomes_a_lift() -> void:
	crowd()
	var lift := add(StaticBody3D.new(), box(3, 0.2, 3), Vector3(0, 0.1, 0))
	player.position.y = 0.2
	await slide(5)
	await slide(30, Vector3.ZERO, func() -> void: lift.position.y += 0.05)
	await get_tree().process_frame
	near("the feet", player.position.y, 1.7)


func test_a_character_that_never_moves_is_solid_where_it_is_put() -> Array:
	var other := GardarikiCharacter.new()
	add_child(other)
	other.position.x = 9
	await slide(2)
	other.position = Vector3(0, 0, -2)
	return [await slide(30, AHEAD)]


func test_no_world_is_needed() -> Array:
	world.free()
	add(StaticBody3D.new(), box(9, 3, 0.4), Vector3(0, 1.5, -2))
	return [await slide(30, AHEAD)]
