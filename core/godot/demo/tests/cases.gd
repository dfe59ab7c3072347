extends "res://tests/level.gd"


func test_a_character_body_script_works_unchanged() -> void:
	var wall := add(StaticBody3D.new(), box(9, 4, 1), Vector3(0, 2, -6.5))
	add(StaticBody3D.new(), box(9, 0.3, 1), Vector3(0, 0.15, -2))
	var seen := {"highest": 0.0, "jump": false}
	var usual := func() -> void:
		if not player.is_on_floor():
			player.velocity.y -= 9.8 / 60
		elif seen.jump:
			player.velocity.y = 4.5
			seen.jump = false
		player.velocity.z = -4
		player.move_and_slide()
		seen.highest = maxf(seen.highest, player.position.y)
	await ticks(120, usual)
	near("the step", seen.highest, 0.3)
	near("z", player.position.z, -5.7)
	near("the speed into the wall", player.velocity.z, 0)
	check("at a wall", player.is_on_floor() and player.is_on_wall() and player.get_wall_normal().z > 0.99)
	check("colliders", player.get_slide_collision(0).collider == wall and player.get_floor_node() == ground)
	seen.jump = true
	await ticks(70, usual)
	near("the jump", seen.highest, 4.5 * 4.5 / 2 / 9.8, 0.06)
	check("landed", player.is_on_floor())
	add(StaticBody3D.new(), box(9, 1, 9), Vector3(0, 2.6, -6))
	seen.jump = true
	await ticks(20, func() -> void:
		usual.call()
		seen.bumped = seen.has("bumped") and seen.bumped or player.is_on_ceiling())
	check("the ceiling", seen.bumped)


func test_signals_and_settings() -> void:
	var heard := []
	player.jumped.connect(func() -> void: heard.append("jumped"))
	player.move_began.connect(func(move: StringName) -> void: heard.append(String(move)))
	await ticks(3, stand)
	player.landed.connect(func(_speed: float) -> void: heard.append("landed"))
	player.settings.air_jumps = 1
	for jump: bool in [true, false, true]:
		await ticks(12, player.walk.bind(Vector2.ZERO, jump))
	await ticks(90, stand)
	check(str(heard), heard == ["jumped", "jumped", "air_jump", "landed"])
	var path := "user://settings.tres"
	ResourceSaver.save(player.settings, path)
	var loaded := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(path)
	check("saved", loaded.air_jumps == 1 and loaded.width == 0.6 and loaded.hull == "Capsule")


func test_scripts_may_place_and_turn_it() -> void:
	await ticks(3, stand)
	player.position = Vector3(5, 0, 5)
	player.rotation_degrees.y = 90
	await ticks(60, forward)
	check(str(player.position), player.position.x < 0.5 and absf(player.position.z - 5) < 0.01)
	add(StaticBody3D.new(), box(1, 30, 30), Vector3(-3.5, 15, 0))
	player.up_direction = Vector3.RIGHT
	await ticks(90, stand)
	near("x", player.position.x, -3)
	check("on the wall", player.is_on_floor() and player.basis.y.x > 0.99)


func test_every_kind_of_geometry() -> void:
	var hull := ConvexPolygonShape3D.new()
	hull.points = [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(0, 0, 1), Vector3.UP]
	var hills := HeightMapShape3D.new()
	hills.map_data = [0, 2, 0, 2]
	var shapes := [SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new(), hull, hills]
	shapes.append(BoxMesh.new().create_trimesh_shape())
	for index in shapes.size():
		add(StaticBody3D.new(), shapes[index], Vector3(3 * index + 3, 2, 0))
		near(shapes[index].get_class(), top_at(3 * index + 3, 0), [2.5, 3, 3, 3, 3, 2.5][index])
	var mesh := MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	mesh.scale = Vector3(-2, 6, 1)
	mesh.position.x = -5
	var carved := CSGBox3D.new()
	carved.position.x = -9
	add_child(mesh)
	add_child(carved)
	await ticks(2, stand)
	near("a mesh, by default", top_at(-5.9, 0), 0)
	world.geometry = 0
	near("a mesh", top_at(-5.9, 0), 3)
	near("CSG", top_at(-9, 0), 0.5)
	mesh.add_to_group("gardariki_ignore")
	world.rebuild()
	near("an ignored mesh", top_at(-5.9, 0), 0)
	add(StaticBody3D.new(), WorldBoundaryShape3D.new(), Vector3(0, -4, 0))
	near("a boundary", top_at(100, 0), -4)


func test_solids_come_go_and_move() -> void:
	var door := add(StaticBody3D.new(), box(2, 2, 2), Vector3(5, 1, 0))
	near("added", top_at(5, 0), 2)
	door.get_child(0).disabled = true
	await ticks(2, stand)
	near("disabled", top_at(5, 0), 0)
	door.get_child(0).disabled = false
	door.position.x = 9
	await ticks(2, stand)
	near("moved", top_at(9, 0), 2)
	door.free()
	near("freed", top_at(9, 0), 0)


func test_an_animated_body_carries_it() -> void:
	var ferry := add(AnimatableBody3D.new(), box(4, 0.2, 4), Vector3(0, 2, 0))
	player.position = Vector3(1, 2.1, 0)
	await ticks(5, stand)
	var motion := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	motion.tween_property(ferry, "transform", Transform3D(Basis(Vector3.UP, PI / 2), Vector3(6, 4, 0)), 1)
	await ticks(30, stand)
	near("its slip", ferry.to_local(player.position).distance_to(Vector3(1, 0.1, 0)), 0)
	near("the platform's speed", player.get_platform_velocity().y, 2, 0.1)
	await ticks(40, stand)
	near("its slip at the end", player.position.distance_to(Vector3(6, 4.1, -1)), 0)


func test_a_belt_carries_it_and_friction_is_its_grip() -> void:
	ground.rotation_degrees.y = 90
	ground.constant_linear_velocity = Vector3(2, 0, 0)
	await ticks(5, stand)
	var from := player.position
	await ticks(60, stand)
	near("the belt's way", player.position.distance_to(from + Vector3(2, 0, 0)), 0, 0.05)
	ground.constant_linear_velocity = Vector3.ZERO
	ground.physics_material_override = PhysicsMaterial.new()
	for friction: float in [1.0, 0.1, 0.0]:
		ground.physics_material_override.friction = friction
		player.position = Vector3.ZERO
		await ticks(5, stand)
		await ticks(12, forward)
		near("the speed on a friction of %s" % friction, -player.velocity.z, {1.0: 5, 0.1: 1, 0.0: 2.5}[friction], 0.3)


func test_it_rides_a_rigid_body() -> void:
	var raft: RigidBody3D = add(RigidBody3D.new(), box(4, 0.2, 4), Vector3(0, 2, 0))
	raft.gravity_scale = 0
	raft.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	raft.collision_mask = 0
	raft.linear_velocity.x = 2
	player.position.y = 2.1
	await ticks(60, stand)
	near("its slip", player.position.x, raft.position.x, 0.3)
	near("the platform's speed", player.get_platform_velocity().x, 2, 0.1)


func test_a_script_may_set_its_velocity_and_flip_it() -> void:
	await ticks(3, stand)
	player.velocity = Vector3(4, 0, 0)
	await ticks(30, stand)
	check("shoved to %s" % player.position, player.position.x > 0.1 and player.is_on_floor())
	player.up_direction = Vector3.DOWN
	player.velocity = Vector3(0, 6, 0)
	await ticks(1, player.move_and_slide)
	near("its fall upwards", player.velocity.y, 6)


func test_characters_stop_each_other() -> void:
	var other := GardarikiCharacter.new()
	other.position.z = -2
	add_child(other)
	other.look(180, 0)
	await ticks(60, func() -> void:
		forward()
		other.walk(Vector2.UP))
	near("the gap", player.position.z - other.position.z, 0.6)
	other.free()
	await ticks(60, forward)
	check("it walks on", player.position.z < -4)


func test_areas_and_rays_notice_it() -> void:
	var area: Area3D = add(Area3D.new(), box(2, 1, 2), Vector3(0, 1, -3))
	var heard := []
	area.body_entered.connect(func(body: Node3D) -> void: heard.append(body))
	area.body_exited.connect(func(body: Node3D) -> void: heard.append(body))
	await ticks(80, forward)
	check(str(heard), heard == [player, player])
	var ray := PhysicsRayQueryParameters3D.create(player.position + Vector3.UP * 5, player.position)
	check("a ray", get_world_3d().direct_space_state.intersect_ray(ray).collider == player)


func test_it_pushes_rigid_bodies_and_they_rest_on_it() -> void:
	var crate: RigidBody3D = add(RigidBody3D.new(), box(1, 1, 1), Vector3(0, 0.5, -2))
	crate.mass = 10
	await ticks(120, forward)
	check("pushed to %s" % crate.position, crate.position.z < -4 and player.position.z > crate.position.z)
	crate.free()
	await ticks(30, stand)
	var lid: RigidBody3D = add(RigidBody3D.new(), box(1, 0.2, 1), player.position + Vector3.UP * 3)
	lid.lock_rotation = true
	await ticks(90, stand)
	near("the lid", lid.position.y, 1.9, 0.05)
	near("the feet", player.position.y, 0)


func test_water_and_one_way_floors() -> void:
	add(StaticBody3D.new(), box(2, 0.1, 2), Vector3(0, 0.75, 0)).add_to_group("gardariki_one_way")
	var pool := add(Area3D.new(), box(4, 4, 4), Vector3(9, 2, 0))
	pool.add_to_group("gardariki_water")
	pool.collision_layer = 0
	await ticks(90, player.walk.bind(Vector2.ZERO, true))
	near("the shelf", player.position.y, 0.8)
	player.position = Vector3(9, 1, 0)
	await ticks(2, stand)
	check("swims", player.get_ground() == &"swimming")


func test_a_camera_keeps_out_of_a_wall() -> void:
	var camera := GardarikiCamera.new()
	var lens := Camera3D.new()
	camera.add_child(lens)
	player.add_child(camera)
	await ticks(3, stand)
	near("the boom", lens.global_position.z, 4)
	add(StaticBody3D.new(), box(9, 9, 1), Vector3(0, 0, 2.5))
	await ticks(3, stand)
	near("the shortened boom", lens.global_position.z, 1.85, 0.15)
	check("no warnings", camera.get_problems().is_empty() and player.get_problems().is_empty())


func test_a_camera_takes_any_setting_zones_a_group_and_a_lock() -> void:
	var camera := GardarikiCamera.new()
	var lens := Camera3D.new()
	camera.add_child(lens)
	camera.overrides = {"thin": 0.1, "lock": {"turn_speed": 9000}}
	player.add_child(camera)
	var post := StaticBody3D.new()
	add(post, box(0.08, 9, 0.08), Vector3(0, 0, 2))
	await ticks(3, stand)
	near("the boom past a post", lens.global_position.z, 4)
	check("the post hides the target", camera.get_hiding() == [post])
	var rival := StaticBody3D.new()
	add(rival, box(1, 2, 1), Vector3(8, 1, 0))
	camera.lock_on = camera.choose_lock([rival])
	await ticks(60, stand)
	await ticks(30, func() -> void: player.walk(camera.steer(Vector2.UP)))
	check("locked on, forward is towards the other", player.position.x > 1.5)
	camera.lock_on = null
	camera.group = {rival: 1}
	await ticks(90, stand)
	check("both are in the picture", lens.is_position_in_frustum(rival.global_position))
	camera.group = {}
	var fixed := {"rig": {"Fixed": {"at": Vector3(3, 5, 6)}}}
	camera.zones = [{"region": {"size": Vector3(20, 4, 20)}, "blend": 0, "settings": fixed}]
	await ticks(3, stand)
	near("the zone's height", lens.global_position.y, 5)
	camera.zones = [
		{"region": {"size": Vector3(20, 4, 20)}, "blend": 0, "settings": {"rig": {"Orbit": {}}}}
	]
	await ticks(3, stand)
	var yaw := lens.global_rotation_degrees.y
	camera.turn(30, 0)
	await ticks(3, stand)
	near("the turn in a zone", wrapf(lens.global_rotation_degrees.y - yaw, -180, 180), 30, 0.5)
	camera.overrides = {"thinn": 1}
	check(str(camera.get_problems()), "thinn" in camera.get_problems()[0])
	camera.overrides = {}


func test_a_camera_follows_any_node() -> void:
	var ball: RigidBody3D = add(RigidBody3D.new(), SphereShape3D.new(), Vector3(9, 0.5, 0))
	var camera := GardarikiCamera.new()
	var lens := Camera3D.new()
	camera.add_child(lens)
	ball.add_child(camera)
	ball.linear_velocity = Vector3(3, 0, 0)
	ball.angular_velocity = Vector3(0, 2, -6)
	player.free()
	world.free()
	await ticks(60, Time.get_ticks_usec)
	check("the ball has rolled", ball.position.x > 11)
	near("the view of a rolling ball", lens.global_basis.z.z, 1)
	near("the boom", lens.global_position.distance_to(ball.position + Vector3(0, 0.4, 4)), 0, 0.1)
	ball.freeze = true
	camera.turn(90, 0)
	var wall := add(StaticBody3D.new(), box(1, 9, 9), ball.position + Vector3(2.5, 0, 0))
	await ticks(30, Time.get_ticks_usec)
	near("the boom at a wall", lens.global_position.x - ball.position.x, 1.8, 0.2)
	wall.collision_layer = 2
	camera.collision_mask = 1
	await ticks(180, Time.get_ticks_usec)
	near("the boom through a wall on another layer", lens.global_position.x - ball.position.x, 4, 0.1)


func test_a_camera_turns_with_its_targets_node_only_on_request() -> void:
	var camera := GardarikiCamera.new()
	var lens := Camera3D.new()
	camera.add_child(lens)
	player.add_child(camera)
	await ticks(3, player.move_and_slide)
	await ticks(40, func() -> void:
		player.velocity = lens.global_basis.x * 5 + Vector3.DOWN
		player.move_and_slide()
		player.rotation.y = lerp_angle(player.rotation.y, -PI / 2, 0.5))
	near("its drift", player.position.z, 0)
	near("the view", lens.global_basis.z.z, 1, 0.001)
	camera.turns_with_target = true
	await ticks(3, player.move_and_slide)
	near("the view that turns", lens.global_basis.z.x, -1)


func test_a_scene_loads_and_is_built_on_a_thread() -> void:
	var scene := PackedScene.new()
	var original := GardarikiCharacter.new()
	original.settings = GardarikiSettings.new()
	original.settings.air_jumps = 2
	scene.pack(original)
	original.free()
	var path := "user://threaded.tscn"
	ResourceSaver.save(scene, path)
	ResourceLoader.load_threaded_request(path, "", true, ResourceLoader.CACHE_MODE_IGNORE)
	var thread := Thread.new()
	scene = ResourceLoader.load_threaded_get(path)
	thread.start(scene.instantiate)
	var built: GardarikiCharacter = thread.wait_to_finish()
	DirAccess.remove_absolute(path)
	built.position.x = 3
	add_child(built)
	await ticks(3, built.walk.bind(Vector2.ZERO))
	check("it stands", built.is_on_floor() and built.settings.air_jumps == 2)


func test_mistakes_warn_and_do_no_harm() -> void:
	var camera := GardarikiCamera.new()
	camera.near = -1
	add_child(camera)
	check(str(camera.get_problems()), camera.get_problems().size() == 2)
	add(StaticBody3D.new(), box(1, 1, 1), Vector3(0, -3e5, 0)).name = "Lost"
	check(str(world.get_problems()), "Lost does not collide" in world.get_problems()[0])
	player.settings.width = -1
	check(str(player.get_problems()), "`width` is -1" in player.get_problems()[0])
	player.velocity.x = NAN
	await ticks(2, player.move_and_slide)
	await ticks(2, player.walk.bind(Vector2(INF, 0)))
	player.velocity = Vector3.ZERO
	await ticks(30, forward)
	check("it walks on", player.position.z < -2 and player.get_slide_collision(99) == null)
	remove_child(world)
	remove_child(player)
	await ticks(2, forward)
	add_child(player)
	add_child(world)
	camera.near = 0.1
	camera.target = player
	await ticks(30, forward)
	check("and on in a new world", player.position.z < -4)
	player.jumped.connect(remove_child.bind(player))
	await ticks(3, player.walk.bind(Vector2.ZERO, true))
	player.free()
	await ticks(3, world.get_solid_count)


func test_the_demo_plays() -> void:
	var course: Node3D = load("res://course.tscn").instantiate()
	course.position.x = 200
	add_child(course)
	var hero: GardarikiCharacter = course.get_node("Player")
	hero.position = Vector3(7, 0, -7)
	await ticks(100, stand)
	check("the pad throws it: %s" % hero.position, hero.position.y > 2)
	check("no warnings", course.get_node("GardarikiWorld").get_problems().is_empty())
