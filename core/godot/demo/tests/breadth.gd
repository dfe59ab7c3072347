extends SceneTree
## The features through Godot, for `cargo bench --bench breadth`. Arguments after `--` are its folder, and a feature.
## A round that moves nodes is a whole frame, with the engine's own work.

const ROUNDS := {"loading": 3, "minds": 300, "spawning": 15, "solids": 15, "paths": 7, "feet": 60}

var _folder: String = OS.get_cmdline_user_args()[0]
var _feature: String = OS.get_cmdline_user_args()[1]
var _ends := _points("ways")
var _count := _ends.size() >> 1
var _world: GardarikiWorld
var _crowd: Array[GardarikiCharacter] = []
var _mind: GardarikiMind
var _feet: Array[GardarikiFeet] = []
var _faces := _points("faces")


func _initialize() -> void:
	await physics_frame
	if _feature != "loading":
		_load()
		await physics_frame
		_prepare()
	var micros: Array[int] = []
	var tally := 0
	for number: int in ROUNDS.get(_feature, 120):
		var start := Time.get_ticks_usec()
		tally += await _play(number)
		micros.append(Time.get_ticks_usec() - start)
	micros.sort()
	print(micros[micros.size() >> 1] / (2.0 if _feature == "loading" else 1.0) / _count, " ", tally)
	quit()


func _floats(name: String) -> PackedFloat32Array:
	return FileAccess.get_file_as_bytes(_folder.path_join(name)).to_float32_array()


func _points(name: String) -> PackedVector3Array:
	var floats := _floats(name)
	var points := PackedVector3Array()
	for at in range(0, floats.size(), 3):
		points.append(Vector3(floats[at], floats[at + 1], floats[at + 2]))
	return points


func _body(shape: Shape3D, place: Transform3D) -> StaticBody3D:
	var body := StaticBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.transform = place
	_world.get_parent().add_child(body)
	return body


func _load() -> void:
	var level := Node3D.new()
	_world = GardarikiWorld.new()
	level.add_child(_world)
	root.add_child(level)
	var hills := ConcavePolygonShape3D.new()
	hills.set_faces(_faces)
	_body(hills, Transform3D())
	var cubes := _floats("cubes")
	for at in range(0, cubes.size(), 5):
		var cube := BoxShape3D.new()
		cube.size = Vector3.ONE * cubes[at + 3]
		var middle := Vector3(cubes[at], cubes[at + 1] + cube.size.y / 2, cubes[at + 2])
		_body(cube, Transform3D(Basis(Vector3.UP, deg_to_rad(cubes[at + 4])), middle))


func _add_crowd(count: int) -> void:
	_crowd.clear()
	for who in count:
		_crowd.append(GardarikiCharacter.new())
		_crowd[who].position = _ends[2 * who]
		_world.get_parent().add_child(_crowd[who])


func _prepare() -> void:
	_add_crowd(_count if _feature in ["characters", "cameras", "minds", "feet"] else int(_feature == "paths"))
	for who in _crowd.size():
		match _feature:
			"cameras":
				var camera := GardarikiCamera.new()
				camera.add_child(Camera3D.new())
				_crowd[who].add_child(camera)
			"minds", "paths":
				_mind = GardarikiMind.new()
				_crowd[who].add_child(_mind)
				if _feature == "minds":
					_mind.patrol([_ends[2 * who + 1], _ends[2 * who]])
			"feet":
				_crowd[who].walk(Vector2.ZERO)
				_crowd[who].apply_floor_snap()
				_crowd[who].add_child(_skeleton())


func _skeleton() -> Skeleton3D:
	var skeleton := Skeleton3D.new()
	skeleton.set_bone_rest(skeleton.add_bone("Hips"), Transform3D(Basis(), Vector3(0, 0.875, 0)))
	for leg in 2:
		var offsets := [Vector3(0.125 - 0.25 * leg, 0, 0), Vector3(0, -0.375, 0.125), Vector3(0, -0.375, -0.125)]
		for part in 3:
			var bone := skeleton.add_bone(["Left", "Right"][leg] + ["UpLeg", "Leg", "Foot"][part])
			skeleton.set_bone_parent(bone, bone - 1 if part else 0)
			skeleton.set_bone_rest(bone, Transform3D(Basis(), offsets[part]))
	skeleton.reset_bone_poses()
	_feet.append(GardarikiFeet.new())
	skeleton.add_child(_feet[-1])
	return skeleton


func _tick(number: int) -> int:
	var tally := 0
	for who in _crowd.size():
		if _feature not in ["minds", "feet"]:
			_crowd[who].look((who * 37 + number * 2) % 360, 0)
			_crowd[who].walk(Vector2.UP)
		tally += int(_feet[who].is_planted(0)) if _feet else int(_crowd[who].position.x)
	await physics_frame
	return tally


func _play(number: int) -> int:
	var tally := 0
	match _feature:
		"loading":
			_load()
			tally = _world.intersect_ray(_ends[0], _ends[0] + Vector3.DOWN).size()
			_world.get_parent().free()
		"spawning":
			_add_crowd(_count)
			tally = await _tick(number)
			for one in _crowd:
				one.free()
		"solids":
			var cube := BoxShape3D.new()
			var solids := range(_count).map(func(who: int) -> Node: return _body(cube, Transform3D(Basis(), _ends[2 * who])))
			await physics_frame
			tally = _world.get_solid_count()
			for one: Node in solids:
				one.free()
		"rays", "sweeps":
			var size := 0.0 if _feature == "rays" else 1.0
			for who in _count:
				var from := _ends[2 * who] + Vector3.UP
				var to := from.lerp(_ends[2 * who + 1] + Vector3.UP, 1 - 0.9 * size)
				tally += _world.cast_capsule(from, to, 0.25 * size, 1.5 * size).size()
			await physics_frame
		"paths":
			for who in _count:
				tally += _mind.find_path(_ends[2 * who], _ends[2 * who + 1]).size()
		_:
			tally = await _tick(number)
	return tally
